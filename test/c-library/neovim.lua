-- Highlights the file that Neovim has opened, edits it, and prints its trees, captures and colours.
--
-- usage: PARSER=LANGUAGE nvim --clean --headless FILE -S neovim.lua
-- The folder in $SITE has parser/ and queries/, which come before Neovim's own.

local language = vim.env.PARSER
vim.opt.runtimepath:prepend(vim.env.SITE)
vim.o.termguicolors = true
vim.g._ts_force_sync_parsing = true
vim.bo.readonly = false

local function say(...)
  io.stdout:write(table.concat(vim.tbl_map(tostring, { ... }), ' '), '\n')
end

local function describe(node)
  return node and node:type() .. ' ' .. table.concat({ node:range(true) }, ',') or 'none'
end

local function print_node(node, field)
  -- From a zero-width node, Tree-sitter can miss the named sibling before it.
  local previous = node:byte_length() > 0 and node:prev_named_sibling()
  say('node', field or '-', describe(node), node:named(), node:extra(), 'in', describe(node:parent()),
    'after', describe(previous), 'before', describe(node:next_sibling()))
  for child, child_field in node:iter_children() do
    print_node(child, child_field)
  end
end

-- Captures that start at one byte may come in any order, so they are sorted.
local function print_captures(tree, name)
  local query, lines = vim.treesitter.query.get(name, 'highlights'), {}
  for id, node in query:iter_captures(tree:root(), 0) do
    table.insert(lines, ('capture @%s %s'):format(query.captures[id], describe(node)))
  end
  table.sort(lines)
  vim.iter(lines):each(say)
end

-- Each run of cells in one colour, as drawn.
local function print_screen()
  vim.cmd('redraw')
  for row = 0, vim.api.nvim_win_get_height(0) - 1 do
    local line, previous = '', nil
    for column = 0, vim.o.columns - 1 do
      local cell = vim.api.nvim__inspect_cell(1, row, column)
      local style = ('<%06x%s>'):format(cell[2].foreground or 0, cell[2].bold and ' bold' or '')
      line = line .. (style ~= previous and style or '') .. cell[1]
      previous = style
    end
    say('screen', line)
  end
end

local parser = vim.treesitter.get_parser(0, language)

-- Tree-sitter's own reparse of broken text can differ from its fresh one, so only the verdict on
-- such text is printed, unless it is parsed afresh.
local function report(title, is_fresh)
  local trees, is_broken = {}, false
  parser:parse(true)
  parser:for_each_tree(function(tree, layer)
    table.insert(trees, { key = layer:lang() .. ' ' .. describe(tree:root()), tree = tree, name = layer:lang() })
    is_broken = is_broken or tree:root():has_error()
  end)
  say('==', title, is_broken and 'broken' or 'sound')
  if is_broken and not is_fresh then
    return vim.cmd('redraw')
  end
  table.sort(trees, function(a, b) return a.key < b.key end)
  for _, entry in ipairs(trees) do
    say('tree', entry.key, entry.tree:root():sexpr())
    print_node(entry.tree:root())
    print_captures(entry.tree, entry.name)
  end
  print_screen()
end

local function type_keys(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'ntx', false)
  report(keys)
end

vim.api.nvim__inspect_cell(1, 0, 0) -- The first call resets the colours.
vim.treesitter.start(0, language)
report('opened', true)
for _, keys in ipairs({
  'G?[1-9]<CR>a07<Esc>', 'ggO<Esc>', '/"<CR>aé€😀<Esc>', '10Gyy', 'p', 'u', '12GA (<Esc>', 'a"x<Esc>', 'uu',
  '8G5dd', 'u', 'ggyGGp', 'u', 'ggdG', 'u', '15GJ', 'u', ':%s/e/ee/g<CR>', 'u',
}) do
  type_keys(keys)
end
type_keys('12GA (<Esc>')
parser:invalidate(true)
report('reloaded', true)

for line in io.lines('/proc/self/maps') do
  io.stderr:write(line:match('/%S*libtree%S*') and line:match('/%S*') .. '\n' or '')
end
