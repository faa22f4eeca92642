-- Fireflies: catch them in the jar, and keep the hornets out of it.
-- `love . --bug` plants a crash for a sweep to find.
local playwitness = require("playwitness")

local WIDTH, HEIGHT, GROUND = 480, 270, 244
local JAR_SPEED, JAR_HALF, JAR_TOP = 220, 17, 206

local planted = false
local scene, best = "title", 0
local jar, insects, lamps, caught, lives, nextInsect, flash
local stars, sparks, fonts

local function start(score)
  scene, caught, lives, nextInsect, flash = "night", score, 3, 0, 0
  jar, insects = { x = WIDTH / 2 }, {}
  lamps = { { x = WIDTH - 20 }, { x = WIDTH - 40 } }
end

local function newSparks()
  local dot = love.image.newImageData(2, 2)
  dot:mapPixel(function() return 1, 1, 1, 1 end)
  local system = love.graphics.newParticleSystem(love.graphics.newImage(dot), 200)
  system:setParticleLifetime(0.3, 0.7)
  system:setSpeed(30, 110)
  system:setSpread(2 * math.pi)
  system:setColors(1, 0.95, 0.5, 1, 1, 0.7, 0.2, 0)
  return system
end

local function burst(x, y)
  sparks:setPosition(x, y)
  sparks:emit(24)
end

function love.load(args)
  planted = args[1] == "--bug"
  best = tonumber(love.filesystem.getInfo("best") and love.filesystem.read("best") or "") or 0
  fonts = { small = love.graphics.newFont(13), large = love.graphics.newFont(36) }
  stars, sparks = {}, newSparks()
  for i = 1, 50 do
    stars[i] = { love.math.random(WIDTH), love.math.random(170) }
  end
  start(0)
  scene = "title"
end

-- Burns a lamp, which drives off every hornet.
local function burnLamp()
  if #lamps == 0 and not planted then
    return
  end
  local lamp = table.remove(lamps)
  burst(lamp.x, 18)
  flash = 0.3
  for i = #insects, 1, -1 do
    if insects[i].hornet then
      table.remove(insects, i)
    end
  end
  playwitness.emit("flash")
end

local function land(insect)
  if not insect.hornet then
    caught = caught + 1
    burst(insect.x, insect.y)
    playwitness.emit("caught")
    return
  end
  lives = lives - 1
  playwitness.emit("stung")
  if lives == 0 then
    scene, best = "game over", math.max(best, caught)
    love.filesystem.write("best", tostring(best))
  end
end

local function steer(dt)
  local way = (love.keyboard.isDown("right", "d") and 1 or 0) - (love.keyboard.isDown("left", "a") and 1 or 0)
  if love.mouse.isDown(1) then
    way = math.max(-1, math.min(1, (love.mouse.getX() - jar.x) / 8))
  end
  jar.x = math.max(JAR_HALF, math.min(WIDTH - JAR_HALF, jar.x + way * JAR_SPEED * dt))
end

function love.update(dt)
  sparks:update(dt)
  if scene ~= "night" then
    return
  end
  steer(dt)
  flash, nextInsect = math.max(0, flash - dt), nextInsect - dt
  if nextInsect <= 0 then
    nextInsect = math.max(0.15, 0.6 - caught * 0.015)
    table.insert(insects, { x = love.math.random(30, WIDTH - 30), y = -8, hornet = love.math.random() < 0.3 })
  end
  for i = #insects, 1, -1 do
    local insect = insects[i]
    insect.y = insect.y + (insect.hornet and 110 or 75) * dt
    insect.x = insect.x + math.cos(insect.y / 18) * 25 * dt
    if lives > 0 and math.abs(insect.y - JAR_TOP) < 6 and math.abs(insect.x - jar.x) < JAR_HALF + 3 then
      land(table.remove(insects, i))
    elseif insect.y > GROUND then
      table.remove(insects, i)
    end
  end
end

function love.keypressed(key)
  if key == "escape" then
    love.event.quit()
  elseif key == "space" and scene == "night" then
    burnLamp()
  elseif key == "space" or key == "return" and scene ~= "night" then
    start(0)
  end
end

function love.mousepressed()
  if scene ~= "night" then
    start(0)
  end
end

local g = love.graphics

local function glow(x, y, radius)
  g.setColor(1, 0.9, 0.3, 0.18)
  g.circle("fill", x, y, radius * 2.6)
  g.setColor(1, 0.97, 0.6)
  g.circle("fill", x, y, radius)
end

local function drawMeadow()
  g.clear(0.05 + flash, 0.07 + flash, 0.17 + flash)
  g.setColor(0.7, 0.75, 1, 0.7)
  g.points(stars)
  g.setColor(0.93, 0.93, 0.82)
  g.circle("fill", 70, 70, 18)
  g.setColor(0.07, 0.14, 0.22)
  g.ellipse("fill", 110, GROUND, 210, 62)
  g.ellipse("fill", 400, GROUND, 170, 84)
  g.setColor(0.08, 0.22, 0.17)
  g.rectangle("fill", 0, GROUND, WIDTH, HEIGHT - GROUND)
end

local function drawInsect(insect)
  if not insect.hornet then
    return glow(insect.x, insect.y, 3.5)
  end
  g.setColor(0.8, 0.85, 1, 0.6)
  g.ellipse("fill", insect.x, insect.y - 3, 10, 3)
  g.setColor(0.95, 0.3, 0.2)
  g.ellipse("fill", insect.x, insect.y, 5, 8)
  g.setColor(0.1, 0.05, 0.05)
  g.rectangle("fill", insect.x - 5, insect.y, 10, 2)
end

local function drawJar()
  for i = 1, math.min(caught, 12) do
    glow(jar.x - 10 + i * 7 % 21, GROUND - 5 - i * 11 % 27, 1.5)
  end
  g.setColor(0.6, 0.85, 1, 0.25)
  g.rectangle("fill", jar.x - JAR_HALF, JAR_TOP, 2 * JAR_HALF, GROUND - JAR_TOP, 6)
  g.setColor(0.75, 0.9, 1)
  g.rectangle("line", jar.x - JAR_HALF, JAR_TOP, 2 * JAR_HALF, GROUND - JAR_TOP, 6)
end

local function banner(title, line)
  g.setColor(1, 0.95, 0.6)
  g.printf(title, fonts.large, 0, 76, WIDTH, "center")
  g.setColor(1, 1, 1)
  g.printf(line .. "\nPress Space or click to play", fonts.small, 0, 128, WIDTH, "center")
end

function love.draw()
  drawMeadow()
  drawJar()
  for _, insect in ipairs(insects) do
    drawInsect(insect)
  end
  for _, lamp in ipairs(lamps) do
    glow(lamp.x, 18, 4.5)
  end
  g.setColor(1, 1, 1)
  g.draw(sparks)
  g.print(("Caught %d    Lives %d    Best %d"):format(caught, lives, best), fonts.small, 10, 10)
  if scene == "title" then
    banner("Fireflies", "Arrows move the jar. Space burns a lamp to scare the hornets.")
  elseif scene == "game over" then
    banner("Stung!", ("You caught %d."):format(caught))
  end
end

-- All of this is optional: it tells a tester more than the screen does.

playwitness.actions = { left = "left", right = "right", lamp = "space" }
playwitness.states = { { id = "swarm", label = "Late in the night", detail = "Insects fall four times as often" } }

function playwitness.enter()
  start(30)
end

function playwitness.scene()
  return scene
end

function playwitness.state()
  return { caught = caught, lives = lives, best = best, lamps = #lamps, over = scene == "game over" }
end

function playwitness.entities()
  return { { id = "jar", name = "player", x = jar.x, y = JAR_TOP, alive = lives > 0 } }
end
