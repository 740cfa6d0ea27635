local heap = {}

local function sift_down(at)
  local heap = heap
  local moving = heap[at]
  while at * 2 <= 32 do
    local child = at * 2
    if child < 32 and heap[child + 1].due < heap[child].due then child = child + 1 end
    if heap[child].due >= moving.due then break end
    heap[at] = heap[child]
    at = child
  end
  heap[at] = moving
end

function run(n)
  for i = 0, 31 do heap[i + 1] = {due = (i * 37) % 101, period = 20 + i * 7} end
  for i = 16, 1, -1 do sift_down(i) end
  local total = 0
  for round = 1, n do
    local first = heap[1]
    total = total + first.period
    first.due = first.due + first.period
    sift_down(1)
  end
  return total + heap[1].due
end
