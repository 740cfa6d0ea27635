local function offered(marked)
  local labels = vim.tbl_map(function(item) return item.label end, ask("completion", marked))
  table.sort(labels)
  return labels
end

local function signature(marked)
  local help = ask("signatureHelp", marked)
  local shown = help.signatures[1]
  return shown.label .. " at " .. shown.parameters[help.activeParameter + 1].label
end

-- Each line is typed, unfinished, into a function that is not closed yet.
open("main.puce")
replace("> 20.0)", "> 20.0)\nfn later(limit: int) {\n    HERE")
local typed = "HERE"
local function type_line(line)
  replace("    " .. typed, "    " .. line)
  typed = line
  return "    " .. line .. "|"
end

equal(offered(type_line("gpio.")), { "input", "output", "read", "toggle", "wait_edge", "write" })
equal(offered(type_line("print(1, sensor.re")), { "Reading", "read" })
equal(offered(type_line("if reading.")), { "celsius", "is_hot" })
equal(offered(type_line("gpio.input(1, Pull.")), { "Down", "None", "Up" })
equal(offered(type_line("// gpio.")), {})

local names = offered(type_line("let x = 1 + li"))
for _, name in ipairs({ "limit", "LAMP", "température", "gpio", "print", "while" }) do
  assert(vim.tbl_contains(names, name), name)
end
assert(not vim.tbl_contains(names, "channel"))
assert(not vim.tbl_contains(offered("print(|"), "limit"))

equal(signature(type_line("gpio.write(max(1, 2), ")), "gpio.write(pin: int, high: bool) at high: bool")
equal(signature(type_line("gpio.write(sensor.read(")), "read(channel: int) -> Reading at channel: int")

type_line('print("🙂 {reading.}")')
equal(offered("{reading.|}"), { "celsius", "is_hot" })
equal(offered('"🙂 |{reading'), {})
assert(vim.tbl_contains(offered("{|reading.}"), "limit"))

-- The board decides which modules there are.
vim.fn.writefile({ "/// Rings.", "extern fn bell.ring(times: int)" }, "interface.puce")
vim.fn.writefile({ 'firmware = "interface.puce"' }, "puce.toml")
vim.lsp.buf_notify(0, "workspace/didChangeWatchedFiles", { changes = {} })
equal(ask("completion", type_line("bell."))[1].documentation.value, "Rings.")
equal(offered(type_line("gpio.")), {})
