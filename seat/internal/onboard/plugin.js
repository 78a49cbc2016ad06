// Written by `jos onboard`, which replaces any edit. `jos offboard` removes it.
import { spawn } from "node:child_process"

const command = COMMAND
const guardedTools = new Set(["bash", "write", "edit", "multiedit", "patch", "apply_patch"])

// Whatever goes wrong, the reply is empty, and the call goes on.
function askJos(payload, seconds = HOOK_SECONDS) {
  return new Promise((resolve) => {
    const jos = spawn("/bin/sh", ["-c", "exec " + command], { stdio: ["pipe", "pipe", "ignore"] })
    const timer = setTimeout(() => jos.kill("SIGKILL"), seconds * 1000)
    const chunks = []
    const finish = () => {
      clearTimeout(timer)
      resolve(Buffer.concat(chunks).toString())
    }
    jos.on("error", finish).on("close", finish)
    jos.stdout.on("data", (chunk) => chunks.push(chunk))
    jos.stdin.on("error", () => {})
    jos.stdin.end(JSON.stringify({ runner: "opencode", ...payload }))
  })
    .then((reply) => JSON.parse(reply) ?? {})
    .catch(() => ({}))
}

export const Jos = async ({ directory }) => {
  const briefings = new Map()
  return {
    "shell.env": async (_, output) => {
      output.env.JOS_SEAT ||= "opencode"
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, output) => {
      if (!guardedTools.has(tool)) return
      const reply = await askJos({ event: "tool.execute.before", directory, tool, sessionID, callID, args: output.args })
      if (reply.decision === "deny") throw new Error(reply.reason)
      if (reply.decision === "rewrite") output.args.command = reply.command
    },
    // A synthetic part goes to the model, and is not shown as the person's words.
    "chat.message": async ({ sessionID }, { parts }) => {
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      if (typed.length === 0) return
      const prompt = typed.map((part) => part.text).join("\n")
      const { context } = await askJos({ event: "chat.message", directory, sessionID, prompt }, PROMPT_SECONDS)
      const { id, messageID } = typed.at(-1)
      if (context) parts.push({ id: id + "jos", sessionID, messageID, type: "text", text: context, synthetic: true })
    },
    // The system prompt is built anew for each request, so the one briefing is added each time.
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!briefings.has(sessionID)) briefings.set(sessionID, askJos({ event: "session.start", directory, sessionID }))
      const { context } = await briefings.get(sessionID)
      if (context) output.system.push(context)
    },
  }
}
