jos: { version: 2.0.0, kind: flow }
meta: { name: recover }
intention: { objective: Get past two failures in two ways }
orchestration:
  definitions:
    mirror: { id: mirror, run: [echo, fetched from the mirror] }
    fetch: { run: ["false"], execution: { on_error: { use: mirror } } }
    cached: { run: [test, -e, no-such-cache] }
    unpack: { run: [echo, unpacked the cache] }
    build: { run: [echo, built] }
  flows:
    main:
      steps: [fetch, cached, unpack, build]
      gates:
        cached: { kind: auto, expr: exit == 0, on_fail: "goto:build" }
