local ALPHABET = {("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"):byte(1, -1)}
local packet, encoded = {}, {}
for i = 1, 192 do packet[i] = 0 end
for i = 1, 256 do encoded[i] = 0 end

local function encode(data, out)
  local alphabet, length = ALPHABET, 0
  for i = 1, #data, 3 do
    local group = (data[i] << 16) | (data[i + 1] << 8) | data[i + 2]
    out[length + 1] = alphabet[(group >> 18) + 1]
    out[length + 2] = alphabet[((group >> 12) & 63) + 1]
    out[length + 3] = alphabet[((group >> 6) & 63) + 1]
    out[length + 4] = alphabet[(group & 63) + 1]
    length = length + 4
  end
  return length
end

function run(n)
  for i = 0, 191 do packet[i + 1] = (i * 29 + n) & 0xFF end
  local total = 0
  for round = 0, n - 1 do
    packet[round % 192 + 1] = round & 0xFF
    local length = encode(packet, encoded)
    total = total + encoded[round % length + 1] + encoded[length]
  end
  return total
end
