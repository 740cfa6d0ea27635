-- A module is the same by any path, and an unsaved change to it shows through a link.
assert(vim.loop.fs_symlink("drivers/sensor.puce", "alias.puce"))
vim.fn.writefile({
  "import alias",
  "import drivers.sensor",
  "let reading: sensor.Reading = alias.read(0)",
  "print(reading, missing)",
}, "both.puce")
open("both.puce")
await_diagnostics({ "missing: unknown name `missing`" })
replace(", missing", "")
await_diagnostics({})

open("drivers/sensor.puce")
replace("pub fn read", "pub fn measure")
open("both.puce")
await_diagnostics({ "read: the module `alias` has no `read`" })
