local COEFFICIENTS = {1.7077, 1.6453, 1.5687, 1.4782, 1.1641, 0.9964, 0.7986, 0.5685}
local samples = {}
for i = 1, 160 do samples[i] = 0.0 end

local function power(signal, coefficient)
  local last, before = 0.0, 0.0
  for i = 1, #signal do
    before, last = last, signal[i] + coefficient * last - before
  end
  return last * last + before * before - coefficient * last * before
end

function run(n)
  local samples, total = samples, 0
  for round = 0, n - 1 do
    for i = 0, 159 do samples[i + 1] = ((i * (22 + round * 2)) & 255) / 128.0 - 1.0 end
    local loudest, most = 0, 0.0
    for tone = 0, 7 do
      local level = power(samples, COEFFICIENTS[tone + 1])
      if level > most then most = level; loudest = tone end
    end
    total = total + loudest * 10000 + (most // 1 | 0)
  end
  return total
end
