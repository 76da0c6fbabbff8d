-- Opens the ferry story, mends its dead end with a slip, takes the quick fix, and renames the salve.
local function wait_for(what)
  assert(vim.wait(30000, what), vim.inspect(vim.diagnostic.get(0)))
end
local function first()
  return vim.diagnostic.get(0)[1] or { message = "" }
end

vim.cmd.edit(vim.fn.fnameescape(arg[1]))
wait_for(function() return first().code == "dead-end" end)
local seen, row = { finding = first().message }, first().lnum + 1

vim.api.nvim_buf_set_lines(0, row, row, true, { '"⛴ é"; require you contains salv;' })
wait_for(function() return first().message:find("did you mean") ~= nil end)
local slip = first()
seen.misspelt = vim.api.nvim_buf_get_text(0, slip.lnum, slip.col, slip.end_lnum, slip.end_col, {})[1]

vim.api.nvim_win_set_cursor(0, { slip.lnum + 1, slip.col })
vim.lsp.buf.code_action({ apply = true })
wait_for(function() return first().message == "" end)

vim.lsp.buf.rename("baume")
wait_for(function() return vim.api.nvim_get_current_line():find("baume") ~= nil end)
vim.lsp.buf.format()
vim.cmd.write()
vim.fn.writefile({ vim.json.encode(seen) }, "seen.json")
