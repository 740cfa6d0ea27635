local WIDTH <const> = 96
local current, below, row = {}, {}, {}
for i = 1, WIDTH + 2 do current[i] = 0; below[i] = 0 end

local function dither_row(y)
  local current, below, row = current, below, row
  for i = 1, 12 do row[i] = 0 end
  for x = 0, WIDTH - 1 do
    local error = ((x * 3 + y * 5) & 255) + current[x + 2]
    if error >= 128 then
      local at = (x >> 3) + 1
      row[at] = row[at] | (0x80 >> (x & 7))
      error = error - 255
    end
    -- Lua's division rounds down; this makes it round toward zero.
    local bias = error < 0 and 15 or 0
    current[x + 3] = current[x + 3] + (error * 7 + bias) // 16
    below[x + 1] = below[x + 1] + (error * 3 + bias) // 16
    below[x + 2] = below[x + 2] + (error * 5 + bias) // 16
    below[x + 3] = below[x + 3] + (error + bias) // 16
  end
  for x = 1, WIDTH + 2 do current[x] = below[x]; below[x] = 0 end
end

function run(n)
  local total = 0
  for y = 0, n - 1 do
    dither_row(y)
    for i = 1, 12 do total = total + row[i] end
  end
  return total
end
