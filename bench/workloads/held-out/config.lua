local LINE = "mode=auto; target=215; low=-40; high=1250; name=boiler room; period=500; retries=3; "
local BYTES = {LINE:byte(1, -1)}
local sub = string.sub

local function number(first, last)
  local bytes, value = BYTES, 0
  for i = first, last do
    local c = bytes[i]
    if c >= 48 and c <= 57 then value = value * 10 + (c - 48) end
  end
  if bytes[first] == 45 then return -value end
  return value
end

local function apply(key, first, last)
  if key == "target" then return number(first, last) * 2 end
  if key == "low" or key == "high" then return number(first, last) end
  if key == "period" then return number(first, last) // 10 end
  return last - first + 1
end

local function parse(size)
  local bytes, total, start, equals = BYTES, 0, 1, 1
  for i = 1, size do
    local c = bytes[i]
    if c == 32 and i == start then start = start + 1
    elseif c == 61 then equals = i
    elseif c == 59 then
      total = total + apply(sub(LINE, start, equals - 1), equals + 1, i - 1)
      start = i + 1
    end
  end
  return total
end

function run(n)
  local total = 0
  for round = 0, n - 1 do total = total + parse(#LINE - (round & 15)) end
  return total
end
