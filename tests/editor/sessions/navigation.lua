local function hover(marked)
  return ask("hover", marked).contents.value
end

-- As Neovim lists them: file, line, and column in bytes.
local function places(locations)
  local places = vim.tbl_map(function(item)
    return vim.fn.fnamemodify(item.filename, ":t") .. ":" .. item.lnum .. ":" .. item.col
  end, vim.lsp.util.locations_to_items(locations, "utf-16"))
  table.sort(places)
  return places
end

local function references(marked, with_declaration)
  return places(ask("references", marked, { context = { includeDeclaration = with_declaration } }))
end

open("main.puce")
equal(hover('", |température'), "```puce\nlet température: float\n```")
equal(hover("sensor.re|ad"), "```puce\nfn read(channel: int) -> Reading\n```\n\nMeasures once.")
equal(hover("sensor.|Reading"), "```puce\nstruct Reading {\n    celsius: float,\n}\n```")
assert(hover("gpio.|write"):find("^```puce\nfn gpio.write%(pin: int, high: bool%)\n```\n\n%u"))

equal(places({ (ask("definition", "é {|température}")) }), { "main.puce:6:5" })
equal(places({ (ask("definition", "reading.|is_hot")) }), { "sensor.puce:4:12" })
equal(places({ (ask("definition", "= |sensor.read")) }), { "sensor.puce:1:1" })

equal(references("let |température", false), { "main.puce:7:41", "main.puce:8:16", "main.puce:8:32", "main.puce:9:18" })
equal(#ask("documentHighlight", "let |température"), 5)

open("drivers/sensor.puce")
equal(references("fn |read", true), { "main.puce:6:27", "other.puce:3:14", "sensor.puce:8:8" })

replace("channel * 2.0", "(channel *")
local outline = vim.tbl_map(function(symbol)
  return symbol.name .. (symbol.children[1] and " > " .. symbol.children[1].name or "")
end, ask("documentSymbol"))
equal(outline, { "Reading > celsius", "impl Reading > is_hot", "read" })
