-- Integers are 32 bits wide in this build of Lua, and wrap.
local key, block = {0, 0, 0, 0}, {0, 0}

local function encipher(data)
  local key, left, right, sum = key, data[1], data[2], 0
  for round = 1, 32 do
    left = left + ((((right << 4) ~ (right >> 5)) + right) ~ (sum + key[(sum & 3) + 1]))
    sum = sum + 0x9E3779B9
    right = right + ((((left << 4) ~ (left >> 5)) + left) ~ (sum + key[((sum >> 11) & 3) + 1]))
  end
  data[1], data[2] = left, right
end

function run(n)
  for i = 0, 3 do key[i + 1] = (i + n) * 0x01234567 end
  for i = 0, n - 1 do block[1] = block[1] ~ i; encipher(block) end
  return (block[1] ~ block[2]) >> 8
end
