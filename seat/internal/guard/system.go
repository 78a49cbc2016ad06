package guard

import (
	"slices"
	"strings"
)

// system is the programs that act on disks and on processes.
func (s *shell) system(c call) (printed string, handled bool) {
	switch {
	case strings.HasPrefix(c.name, "mkfs") || strings.HasPrefix(c.name, "newfs") ||
		among(c.name, "mke2fs mkswap mkdosfs mkntfs blkdiscard wipefs parted fdisk sfdisk gdisk sgdisk cfdisk cryptsetup badblocks hdparm nvme pvcreate pvremove"):
		if at := slices.IndexFunc(c.args, func(arg string) bool { return isDisk(arg) || arg == anything }); at >= 0 && changesDisk(c) {
			s.flag(ruleDisk, c.args[at])
		}
	case c.name == "kill":
		if len(c.args) > 1 && slices.ContainsFunc(c.args[1:], func(arg string) bool { return among(arg, "-1 1") }) {
			s.flag(ruleMachine, c.String())
		}
	case among(c.name, "pkill killall"):
		if name := last(c.args); name == "jos" || strings.HasPrefix(name, "jos ") {
			s.flag(ruleTamper, c.String())
		}
	default:
		return "", false
	}
	return "", true
}

// changesDisk tells the uses of a disk's tools that write from those that only look.
func changesDisk(c call) bool {
	switch c.name {
	case "wipefs":
		return c.mentions("-a|--all|-o|--offset") && !c.mentions("-n|--no-act")
	case "parted":
		return c.mentions("mklabel|mktable|mkpart|rm|resizepart|set")
	case "fdisk", "sfdisk", "gdisk", "sgdisk":
		return !c.mentions("-l|--list|-p|--print|--dump|--json") && (c.name != "sfdisk" || !c.mentions("-d"))
	case "cryptsetup":
		return c.mentions("luksFormat|erase|luksErase|reencrypt|luksKillSlot")
	case "badblocks":
		return c.mentions("-w")
	case "hdparm":
		return c.mentions("--security-erase*|--write-sector")
	case "nvme":
		return c.mentions("format|sanitize")
	}
	return true
}
