-- Connects Neovim's own client to `puce lsp`, and runs one session with the helpers below.
local PATIENCE = 120000
local exit_status
local client = vim.lsp.start_client({
  cmd = { vim.env.PUCE, "lsp" },
  root_dir = vim.fn.getcwd(),
  flags = { debounce_text_changes = 0 },
  on_exit = function(status) exit_status = status end,
})

function equal(got, wanted)
  if not vim.deep_equal(got, wanted) then
    error("got " .. vim.inspect(got) .. ", wanted " .. vim.inspect(wanted), 2)
  end
end

function open(name)
  vim.cmd("hide edit " .. name)
  vim.lsp.buf_attach_client(0, client)
  assert(vim.wait(PATIENCE, function()
    local started = vim.lsp.get_client_by_id(client)
    return started and started.initialized
  end))
end

function lines()
  return vim.api.nvim_buf_get_lines(0, 0, -1, true)
end

-- The row and byte column, from 0, of the `|` in `marked` where its text is in the buffer.
local function find(marked)
  local text = marked:gsub("|", "")
  for row, line in ipairs(lines()) do
    local start = line:find(text, 1, true)
    if start then return row - 1, start + marked:find("|", 1, true) - 2 end
  end
  error("no line holds " .. text)
end

function replace(old, new)
  local row, column = find("|" .. old)
  vim.api.nvim_buf_set_text(0, row, column, row, column + #old, vim.split(new, "\n"))
end

-- The result of a request at the `|` of `marked`, and its error.
function ask(method, marked, params)
  vim.o.virtualedit = "onemore"
  local row, column = find(marked or "|")
  vim.api.nvim_win_set_cursor(0, { row + 1, column })
  params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), params or {})
  local reply = vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, PATIENCE)[client]
  return reply.result, (reply.error or reply.err or {}).message
end

-- Waits until the buffer's diagnostics, as "marked text: first line of the message", are these.
function await_diagnostics(wanted)
  local got
  vim.wait(PATIENCE, function()
    got = vim.tbl_map(function(it)
      return (lines()[it.lnum + 1] or ""):sub(it.col + 1, it.end_col) .. ": " .. it.message:match("[^\n:]*")
    end, vim.diagnostic.get(0))
    return vim.deep_equal(got, wanted)
  end)
  equal(got, wanted)
end

local passed, failure = xpcall(dofile, debug.traceback, vim.env.SESSION)
if not passed then
  io.stderr:write(failure, "\n")
  vim.cmd("cquit!")
end
vim.lsp.stop_client(client)
vim.wait(PATIENCE, function() return exit_status end)
vim.fn.writefile({ "server exit " .. tostring(exit_status) }, "finished")
vim.cmd("qall!")
