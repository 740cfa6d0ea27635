-- Puce for Neovim 0.8 or later. Copy this file to ~/.config/nvim/plugin/.
vim.filetype.add({ extension = { puce = "puce", algo = "puce" } })
vim.api.nvim_create_autocmd("FileType", {
  pattern = "puce",
  callback = function()
    vim.bo.commentstring = "// %s"
    vim.lsp.start({ name = "puce", cmd = { "puce", "lsp" }, root_dir = vim.fn.getcwd() })
  end,
})
