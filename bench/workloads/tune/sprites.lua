local sprites, bounces = {}, 0

local function advance(sprite)
  sprite.vy = sprite.vy + 3
  sprite.x = sprite.x + sprite.vx
  sprite.y = sprite.y + sprite.vy
  if sprite.x < 0 or sprite.x > 2047 then
    sprite.vx = -sprite.vx
    sprite.x = sprite.x + sprite.vx
    bounces = bounces + 1
  end
  if sprite.y > 1023 then
    sprite.y = 1023
    sprite.vy = -(sprite.vy * 7 // 8)
    bounces = bounces + 1
  end
end

function run(n)
  local sprites = sprites
  for i = 0, 23 do sprites[i + 1] = {x = i * 80, y = i * 17, vx = i * 5 - 58, vy = 0} end
  for frame = 1, n do
    for i = 1, 24 do advance(sprites[i]) end
  end
  local total = bounces
  for i = 1, 24 do total = total + sprites[i].x + sprites[i].y end
  return total
end
