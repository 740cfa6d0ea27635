-- Integers are 32 bits wide in this build of Lua, and wrap.
local words = {}
for i = 1, 64 do words[i] = 0 end

local function murmur(data, hash)
  for i = 1, #data do
    local k = data[i] * 0xCC9E2D51
    hash = hash ~ (((k << 15) | (k >> 17)) * 0x1B873593)
    hash = ((hash << 13) | (hash >> 19)) * 5 + 0xE6546B64
  end
  hash = hash ~ (#data * 4)
  hash = (hash ~ (hash >> 16)) * 0x85EBCA6B
  hash = (hash ~ (hash >> 13)) * 0xC2B2AE35
  return hash ~ (hash >> 16)
end

function run(n)
  for i = 0, 63 do words[i + 1] = (i + n) * 0x9E3779B9 end
  local hash = 1
  for round = 1, n do hash = murmur(words, hash) end
  return hash >> 8
end
