local function escape_time(cx, cy)
  local x, y, count = 0.0, 0.0, 0
  while count < 40 and x * x + y * y <= 4.0 do
    x, y = x * x - y * y + cx, 2.0 * x * y + cy
    count = count + 1
  end
  return count
end

function run(n)
  local pitch, total = 2.5 / n, 0
  for row = 0, n - 1 do
    for column = 0, n - 1 do total = total + escape_time(column * pitch - 2.0, row * pitch - 1.25) end
  end
  return total
end
