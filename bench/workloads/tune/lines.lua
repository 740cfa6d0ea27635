local screen = {}
for i = 1, 1024 do screen[i] = 0 end

local function flip(x, y)
  local at = (y >> 3) * 128 + x + 1
  screen[at] = screen[at] ~ (1 << (y & 7))
end

local function line(x, y, x1, y1)
  local dx, dy, sx, sy = x1 - x, y - y1, 1, 1
  if dx <= 0 then dx = -dx; sx = -1 end
  if dy >= 0 then dy = -dy; sy = -1 end
  local error = dx + dy
  while true do
    flip(x, y)
    if x == x1 and y == y1 then break end
    local doubled = 2 * error
    if doubled >= dy then error = error + dy; x = x + sx end
    if doubled <= dx then error = error + dx; y = y + sy end
  end
end

function run(n)
  for i = 0, n - 1 do line((i * 37) & 127, (i * 11) & 63, (i * 53 + 64) & 127, (i * 29 + 7) & 63) end
  local screen, total = screen, 0
  for i = 1, 1024 do total = total + screen[i] end
  return total
end
