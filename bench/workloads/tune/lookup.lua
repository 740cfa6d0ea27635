local table = {}
for i = 1, 64 do table[i] = 0 end

local function segment(reading)
  local table, low, high = table, 1, 64
  while high - low > 1 do
    local middle = (low + high) // 2
    if table[middle] <= reading then low = middle else high = middle end
  end
  return low
end

local function tenths_of_degree(reading)
  local i = segment(reading)
  return (i - 1) * 25 + (reading - table[i]) * 25 // (table[i + 1] - table[i]) - 400
end

function run(n)
  for i = 0, 63 do table[i + 1] = i * i + 3 * i end
  local total = 0
  for sample = 0, n - 1 do total = total + tenths_of_degree((sample * 613) & 4095) end
  return total
end
