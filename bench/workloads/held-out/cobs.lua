local message, frame, decoded = {}, {}, {}
for i = 1, 200 do message[i] = 0 end
for i = 1, 202 do frame[i] = 0; decoded[i] = 0 end

local function encode(data, out)
  local code_at, next = 1, 2
  for i = 1, #data do
    local byte = data[i]
    if byte == 0 then out[code_at] = next - code_at; code_at = next
    else out[next] = byte end
    next = next + 1
  end
  out[code_at] = next - code_at
  return next - 1
end

local function decode(data, size, out)
  local at, length = 1, 0
  while at <= size do
    local stop = at + data[at]
    for i = at + 1, stop - 1 do length = length + 1; out[length] = data[i] end
    length = length + 1
    out[length] = 0
    at = stop
  end
  return length - 1
end

function run(n)
  for i = 0, 199 do message[i + 1] = (i * i + n) % 13 * 19 end
  local total = 0
  for round = 0, n - 1 do
    message[round % 200 + 1] = round & 3
    local framed = encode(message, frame)
    total = total + decode(frame, framed, decoded) + frame[round % 200 + 1] + decoded[200]
  end
  return total
end
