local function rename(marked, name)
  local edit, refusal = ask("rename", marked, { newName = name })
  if edit then vim.lsp.util.apply_workspace_edit(edit, "utf-16") end
  return refusal
end

open("main.puce")
equal(rename("let |température", "été"), nil)
equal(lines()[8], 'print("🙂é {été}", été, reading.is_hot())')

equal(rename("let |été", "while"), "`while` cannot be a name")
equal(rename("let |été", "LAMP"), "`LAMP` already means something where `été` is used")
equal(rename("gpio.|write", "set"), "`write` cannot be renamed: the firmware gives it its name")

-- A field, in files that are not open, and where one word is also a variable.
equal(rename(").|celsius", "degrees"), nil)
equal(lines()[7], "let reading = sensor.Reading { degrees: été }")
open("other.puce")
equal(lines()[3], "print(sensor.read(1).degrees)")
open("drivers/sensor.puce")
equal(lines()[10], "    return Reading { degrees: celsius }")

-- This would still compile, but the function would read the wrong variable.
replace("/// Measures once.", "const offset = 1.0")
replace("degrees: celsius", "degrees: celsius + offset")
equal(rename("let |celsius", "offset"), "`offset` already means something where `celsius` is used")

local function format()
  local edits = ask("formatting", nil, { options = { tabSize = 2, insertSpaces = true } })
  vim.lsp.util.apply_text_edits(edits or {}, vim.api.nvim_get_current_buf(), "utf-16")
end

local tidy = lines()
replace("pub struct Reading {", "pub  struct Reading{")
replace("offset }", "offset}\n\n")
format()
equal(lines(), tidy)
replace("channel * 2.0", "channel*(")
local broken = lines()
format()
equal(lines(), broken)
