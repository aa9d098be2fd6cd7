-- A session in Neovim, from 0.7 on, in a vault that lsp_test.go has made. It ends Neovim
-- with status 0 only if every step held.

local function await(what, holds)
  assert(vim.wait(60000, holds, 10), 'gave up waiting for ' .. what)
end

local function same(got, want)
  assert(vim.deep_equal(got, want), vim.inspect(got) .. ' is not ' .. vim.inspect(want))
end

local function lines(buffer)
  return vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, true)
end

local function file(path)
  local f = assert(io.open(path, 'rb'))
  local bytes = f:read('*a')
  f:close()
  return bytes
end

local function keys(typed)
  vim.api.nvim_feedkeys(vim.api.nvim_replace_termcodes(typed, true, false, true), 'x', false)
end

local function syncd(...)
  local said = vim.fn.system({ 'syncd', ... })
  assert(vim.v.shell_error == 0, said)
end

local id, client

local function edit(path)
  if vim.fn.expand('%:t') ~= path then
    vim.cmd('edit ' .. vim.fn.fnameescape(path))
  end
  vim.lsp.buf_attach_client(0, id)
  return vim.api.nvim_get_current_buf()
end

local function diagnosed(part)
  for _, d in ipairs(vim.diagnostic.get(0)) do
    if d.message:find(part, 1, true) then
      return d
    end
  end
end

local steps = {}

local function step(name, run)
  table.insert(steps, { name = name, run = run })
end

step('starting', function()
  local config = { name = 'syncd', cmd = { 'syncd', 'lsp' }, root_dir = vim.fn.getcwd() }
  id = vim.lsp.start and vim.lsp.start(config) or vim.lsp.start_client(config)
  client = vim.lsp.get_client_by_id(id)
  await('the server', function() return client.initialized end)
end)

step('diagnostics', function()
  edit('Diary.md')
  await('a broken link', function() return diagnosed('Nowhere') end)
  same(diagnosed('Nowhere').col, #'😀 ')
end)

step('completion', function()
  keys('Go😀 é [[frog]]<Esc>h')
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local items = vim.lsp.buf_request_sync(0, 'textDocument/completion', params, 60000)[id].result.items
  vim.lsp.util.apply_text_edits({ items[1].textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
  same(lines()[3], '😀 é [[Pond|Frog Home]]')
end)

step('definition', function()
  keys('2G$hh')
  vim.lsp.buf.definition()
  await('the jump', function() return vim.fn.expand('%:t') == 'Pond.md' end)
  same(vim.fn.getline('.'), '## Depth')
  edit('Pond.md')
end)

step('references', function()
  vim.fn.bufload(vim.fn.bufadd('Windows.md')) -- Neovim 0.7 counts the BOM of a file that it has not loaded
  vim.fn.search('^## Depth')
  vim.lsp.buf.references({ includeDeclaration = false })
  await('the list', function() return #vim.fn.getqflist() > 0 end)
  same(vim.tbl_map(function(item)
    return { vim.fn.fnamemodify(vim.fn.bufname(item.bufnr), ':t'), item.lnum, item.col }
  end, vim.fn.getqflist()), { { 'Diary.md', 2, #'😀 ' + 1 }, { 'Windows.md', 1, #'😀 é ' + 1 } })
  vim.cmd('cclose')
end)

step('renaming a heading with another buffer unsaved', function()
  local diary = edit('Diary.md')
  keys('Goagain [[Pond#Depth]]<Esc>')
  -- A request sends its buffer's changes at once, so a slow machine cannot make them late.
  vim.lsp.buf_request_sync(0, 'textDocument/documentSymbol', { textDocument = { uri = vim.uri_from_bufnr(0) } }, 60000)
  edit('Pond.md')
  vim.fn.search('^## Depth')
  vim.lsp.buf.rename('Water level')
  await('the edits', function() return lines(diary)[4] == 'again [[Pond#Water level]]' end)
  same(file('Diary.md'), '😀 [[Nowhere]]\n😀 [[Pond#Depth]]\n')
  vim.cmd('wall')
  same(file('Diary.md'), '😀 [[Nowhere]]\n😀 [[Pond#Water level]]\n😀 é [[Pond|Frog Home]]\nagain [[Pond#Water level]]\n')
  same(file('Windows.md'), '\239\187\191😀 é [[Pond#Water level]]\r\n')
  assert(file('Pond.md'):find('## Water level\n', 1, true))
end)

step("an agent's append to a note that is being typed in", function()
  edit('Log.md')
  keys('ggAone<Esc>')
  syncd('edit', 'Log.md', '--append', '- from the agent', '--agent', 'scribe')
  -- Keys go on coming, so Neovim may drop an edit as outdated and still call it applied.
  for _ = 1, 20 do
    keys('ggA.<Esc>')
    vim.wait(30)
  end
  await('the merge', function() return #lines() == 3 end)
  keys('Go- typed last<Esc>')
  syncd('edit', 'Log.md', '--append', '- and again', '--agent', 'scribe')
  await('the second merge', function() return #lines() == 5 end)
  vim.api.nvim_input('y') -- to "The file has been changed since reading it"
  vim.cmd('write')
  same(file('Log.md'), '# Log one' .. ('.'):rep(20) .. '\n- first\n- from the agent\n- typed last\n- and again\n')
end)

step('a clash', function()
  keys('2GA mine<Esc>')
  syncd('edit', 'Log.md', '--find', '- first', '--replace', '- theirs', '--agent', 'scribe')
  await('a warning', function() return diagnosed('scribe changed these lines') end)
  same(lines()[2], '- first mine')
end)

step('renaming a note', function()
  edit('Diary.md')
  keys('2G$F[l')
  vim.lsp.buf.rename('Lake')
  await('the move', function() return vim.fn.filereadable('Lake.md') == 1 end)
  edit('Diary.md')
  same(lines()[2], '😀 [[Lake#Water level]]')
  same(vim.fn.filereadable('Pond.md'), 0)
end)

vim.o.hidden, vim.o.swapfile, vim.o.more = true, false, false
for _, s in ipairs(steps) do
  local ok, why = pcall(s.run)
  io.stdout:write(ok and 'ok: ' or 'FAILED: ', s.name, ' ', why or '', '\n')
  if not ok then
    io.stdout:write(vim.fn.execute('messages'), '\n', vim.inspect(lines()), '\n')
    vim.cmd('cquit')
  end
end
io.stdout:write('every step held\n')
vim.cmd('qall!')
