-- Lets Playwitness play a LÖVE 11 game. MIT licence.
--
-- Copy this file beside main.lua, and make this main.lua's first line:
--
--     local playwitness = require("playwitness")
--
-- It does nothing unless the game is started with a port:
--
--     PLAYWITNESS_PORT=7777 love .
--     playwitness play tcp://127.0.0.1:7777
--
-- Pictures, input, printed text, sounds, saves and errors then work as they are.
-- A game can say more by setting any of these:
--
--     playwitness.actions = { jump = "space" }        names for keys
--     playwitness.scene()       a string
--     playwitness.state()       a table of numbers, booleans and strings
--     playwitness.entities()    { { id = "text", name =, tags =, x =, y =, alive = }, ... }
--     playwitness.map()         { cols =, rows =, cellSize =, solid = { true, false, ... } }
--     playwitness.states = { { id =, label = }, ... } with playwitness.enter(id)
--
-- and by calling playwitness.emit(name) when something happens.

local playwitness = { emit = function() end }

local PORT = os.getenv("PLAYWITNESS_PORT")
if PORT == nil or PORT == "" then
  return playwitness
end

local socket = require("socket")

local MAX_ITEMS = 1000 -- events, incidents, sounds or pieces of text in one reply
local MAX_STORAGE = 1000000 -- bytes of save files in one reply
local MAX_TABLES = 200000 -- in one reply, as the protocol has it
local MAX_READS = 100000 -- of the clock in one tick, before it counts as waiting

-- The game gets stand-ins for these, and may replace any global itself.
local real = {
  pairs = pairs,
  exit = os.exit,
  pump = love.event.pump,
  poll = love.event.poll,
  present = love.graphics.present,
  run = love.run,
}

-- The command line, as it was before the game could alter it.
local COMMAND = { arg[-2], unpack(arg) }

local function fail(message)
  io.stderr:write("playwitness: ", message, "\n")
  real.exit(2)
end

-- Replaces functions of a module, unless conf.lua has turned the module off.
local function override(module, functions)
  for name, f in real.pairs(module and functions or {}) do
    module[name] = f
  end
end

local function constant(value)
  return function() return value end
end

---------------------------------------------------------------------- JSON

local function encode(value, walk)
  local kind = type(value)
  if kind == "string" then
    return '"' .. value:gsub('[%c"\\]', function(c) return ("\\u%04x"):format(c:byte()) end) .. '"'
  elseif kind == "number" then
    return ("%.17g"):format(value) -- the protocol takes nan and inf as they are
  elseif kind == "boolean" then
    return tostring(value)
  end
  walk = walk or { parents = {}, tables = 0 }
  if kind ~= "table" or walk.parents[value] then
    return "null"
  end
  -- Tables that hold each other are written once for every path to them.
  walk.parents[value], walk.tables = true, walk.tables + 1
  if walk.tables > MAX_TABLES then
    error("the hooks returned more than " .. MAX_TABLES .. " tables: return plain values, not the game's objects", 0)
  end
  local size, parts = 0, {}
  for _ in real.pairs(value) do size = size + 1 end
  local array = size == #value
  if array then
    for i = 1, size do parts[i] = encode(value[i], walk) end
  else
    for key, item in real.pairs(value) do
      -- Any other key would be named by its address, which differs in each run.
      if type(key) == "string" or type(key) == "number" then
        parts[#parts + 1] = encode(tostring(key)) .. ":" .. encode(item, walk)
      end
    end
  end
  walk.parents[value] = nil
  return (array and "[%s]" or "{%s}"):format(table.concat(parts, ","))
end

local ESCAPES = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t" }

local function decodeString(text, at)
  local parts = {}
  while true do
    local plain, stop, after = text:match('^([^"\\]*)(["\\])()', at)
    parts[#parts + 1] = assert(plain, "a string has no end")
    if stop == '"' then
      return table.concat(parts), after
    end
    local escape, hex = text:sub(after, after), text:match("^u(%x%x%x%x)", after)
    parts[#parts + 1] = hex and require("utf8").char(tonumber(hex, 16)) or ESCAPES[escape] or escape
    at = after + (hex and 5 or 1)
  end
end

-- Returns the value at a position, and the position after it.
local function decode(text, at)
  local first, after = text:match("^%s*(%S)()", at)
  if first == '"' then
    return decodeString(text, after)
  elseif first == "{" or first == "[" then
    local result = {}
    while not text:match("^%s*[%]}]", after) do
      local key = #result + 1
      if first == "{" then
        key, after = decode(text, after)
        after = assert(text:match("^%s*:()", after), "a colon is missing")
      end
      result[key], after = decode(text, after)
      after = text:match("^%s*,()", after) or after
    end
    return result, text:match("^%s*.()", after)
  end
  local word, rest = text:match("^%s*([%w.+-]+)()", at)
  assert(word, "a value is missing")
  return word == "true" or tonumber(word) or false, rest
end

------------------------------------------------------------------- The run

local run = {
  ticks = 0,
  time = 0, -- seconds since boot
  reads = 0, -- of the clock, in this tick
  draws = 0,
  queue = {}, -- LÖVE events that the game has yet to poll
  rate = 60, -- ticks a second
  machine = {}, -- the device and the gamepad that the client asked for
  away = {}, -- has "blur" or "hide" as a key while the window is away
  polled = {}, -- has "touch" or "pad" as a key once the game has polled it
  events = {},
  sounds = {},
  costs = {}, -- of this request's frames, in milliseconds
  incidents = {},
  text = {}, -- printed in the last frame
  truncated = {}, -- has a sense as a key if some of it was left out
  frame = nil, -- the function that love.run returned
  unshown = false, -- the last frame is still in the back buffer
  png = nil,
  crash = nil, -- the reply to every request from then on
  refusal = nil, -- the reply to reset, if the run cannot start as it was asked to
}

-- Adds an item to run.events, run.sounds or run.text, or notes that it did not fit.
local function keep(name, item)
  if #run[name] < MAX_ITEMS then
    table.insert(run[name], item)
  else
    run.truncated[name] = true
  end
end

function playwitness.emit(name)
  keep("events", tostring(name))
end

local function report(kind, text)
  if #run.incidents < MAX_ITEMS then
    table.insert(run.incidents, { kind = kind, text = text })
  else
    run.incidents[MAX_ITEMS + 1] = { kind = "overflow", text = "more than " .. MAX_ITEMS .. " incidents between two replies" }
  end
end

local function push(...)
  run.queue[#run.queue + 1] = { n = select("#", ...), ... }
end

local function takeClock(epoch)
  local time, date = os.time, os.date
  -- A loop that waits on a clock that stands still would look like a hang.
  local function now()
    run.reads = run.reads + 1
    if run.reads > MAX_READS then
      run.time = run.time + 0.001
    end
    return run.time
  end
  override(love.timer, {
    getTime = now,
    step = constant(1 / run.rate),
    getDelta = constant(1 / run.rate),
    getAverageDelta = constant(1 / run.rate),
    getFPS = constant(run.rate),
    -- A frame limiter sleeps until the clock has moved.
    sleep = function(seconds) run.time = run.time + math.max(seconds, 0) end,
  })
  -- Some games step by the display's rate, and a virtual display has none.
  local getMode = love.window.getMode
  function love.window.getMode()
    local width, height, flags = getMode()
    flags.refreshrate = run.rate
    return width, height, flags
  end
  override(os, {
    clock = now,
    time = function(t) return t and time(t) or epoch + math.floor(now()) end,
    date = function(format, t) return date(format or "%c", t or os.time()) end,
  })
end

-- Games wait for a sound to end, so sounds play in silence on the game's clock.
local function takeSound()
  local Source = love.audio and debug.getregistry().Source
  if not Source then
    return
  end
  local cues = setmetatable({}, { __mode = "k" })
  local function cue(source)
    local c = cues[source] or { at = 0, playing = false }
    local length = source:getDuration()
    if c.playing then
      c.at = c.at + (run.time - c.since) * source:getPitch()
    end
    if length > 0 and c.at >= length then
      c.playing = c.playing and source:isLooping()
      c.at = c.playing and c.at % length or 0
    end
    cues[source], c.since = c, run.time
    return c
  end
  local function scale(source, unit)
    return unit == "samples" and source:getDuration("samples") / source:getDuration() or 1
  end
  -- A sound is named by its file, or else by the order in which it was made.
  local names, unnamed = setmetatable({}, { __mode = "k" }), 0
  local function naming(make)
    return make and function(from, ...)
      local made = make(from, ...)
      names[made] = type(from) == "string" and from or names[from]
      if not names[made] then
        unnamed = unnamed + 1
        names[made] = "sound " .. unnamed
      end
      return made
    end
  end
  local function play(source)
    local c = cue(source)
    if not c.playing then
      -- The tick at boot comes before the run's first.
      keep("sounds", { name = names[source] or "a queued sound", tick = math.max(run.ticks - 1, 0) })
    end
    c.playing = true
    return true
  end
  override(love.audio, { newSource = naming(love.audio.newSource) })
  local sound = love.sound or {}
  override(love.sound, { newSoundData = naming(sound.newSoundData), newDecoder = naming(sound.newDecoder) })
  override(Source, {
    clone = naming(Source.clone),
    play = play,
    pause = function(source) cue(source).playing = false end,
    stop = function(source) cues[source] = nil end,
    isPlaying = function(source) return cue(source).playing end,
    tell = function(source, unit) return cue(source).at * scale(source, unit) end,
    seek = function(source, at, unit) cue(source).at = at / scale(source, unit) end,
    release = constant(true), -- a released source could not be asked for its length
  })
  local function playing()
    local sources = {}
    for source in pairs(cues) do
      sources[#sources + 1] = source:isPlaying() and source or nil
    end
    return sources
  end
  -- These take sources or a list of them, and none stands for all that play.
  local function each(method)
    return function(...)
      local sources = select("#", ...) == 0 and playing() or type(...) == "table" and ... or { ... }
      for _, source in ipairs(sources) do
        Source[method](source)
      end
      return sources
    end
  end
  override(love.audio, {
    play = each("play"),
    pause = each("pause"),
    stop = each("stop"),
    getActiveSourceCount = function() return #playing() end,
  })
end

local function takeChance(seed)
  seed = seed % 2 ^ 52
  -- A game that seeds from the clock wants chance, and one that names a number
  -- wants that sequence.
  local function seeding(f)
    return function(...)
      if ... == os.time() then
        return f(os.time() + seed)
      end
      return f(...)
    end
  end
  local function take(module, draw, reseed)
    local realDraw = module[draw]
    module[reseed](seed)
    module[reseed] = seeding(module[reseed])
    module[draw] = function(...)
      run.draws = run.draws + 1
      return realDraw(...)
    end
  end
  take(math, "random", "randomseed")
  if love.math then
    take(love.math, "random", "setRandomSeed")
    love.math.newRandomGenerator = seeding(love.math.newRandomGenerator)
  end
end

-- LuaJIT orders a table's keys differently in each process, so pairs sorts
-- them. Keys that are tables have no order but that of their first visit.
local function takeOrder()
  local next, sort, type, rawget = next, table.sort, type, rawget
  local visited, visits = setmetatable({}, { __mode = "k" }), 0
  local function before(a, b)
    local kindA, kindB = type(a), type(b)
    if kindA ~= kindB then
      return kindA < kindB
    elseif kindA == "number" or kindA == "string" then
      return a < b
    end
    return visited[a] < visited[b]
  end
  function pairs(t)
    local iterator, state, start = real.pairs(t)
    if iterator ~= next then -- it has __pairs
      return iterator, state, start
    end
    local keys, i = {}, 0
    for key in next, t do
      keys[#keys + 1] = key
      if type(key) ~= "number" and type(key) ~= "string" and not visited[key] then
        visits = visits + 1
        visited[key] = visits
      end
    end
    sort(keys, before)
    return function()
      repeat
        i = i + 1
      until keys[i] == nil or rawget(t, keys[i]) ~= nil
      return keys[i], rawget(t, keys[i])
    end, t, nil
  end
end

-- Calls visit on each file and folder that the run has saved, a folder after its content.
local function eachSaved(visit, dir)
  local fs = love.filesystem
  for _, name in ipairs(fs.getDirectoryItems(dir or "")) do
    local path = (dir or "") .. name
    if fs.getRealDirectory(path) == fs.getSaveDirectory() then
      if fs.getInfo(path, "directory") then
        eachSaved(visit, path .. "/")
      end
      visit(path)
    end
  end
end

-- The protocol carries text, so a save file that is not text is sent after this prefix.
local BASE64 = "data:;base64,"

-- The run saves to a folder of its own, so the player's saves are neither
-- read nor touched. It starts with the given files.
local function takeStorage(files)
  local fs = love.filesystem
  fs.setIdentity("playwitness-" .. PORT)
  fs.setIdentity = function() end
  eachSaved(fs.remove)
  for path, text in real.pairs(files) do
    fs.createDirectory(path:match("^(.*)/") or "")
    local binary = text:sub(1, #BASE64) == BASE64
    local ok, err = pcall(function()
      assert(fs.write(path, binary and love.data.decode("string", "base64", text:sub(#BASE64 + 1)) or text))
    end)
    if not ok then
      run.refusal = { ok = false, error = "the save file " .. path .. " cannot be written: " .. tostring(err) }
    end
  end
end

-- Returns the save files, and whether some were left out.
local function storage()
  local files, size, truncated = {}, 0, false
  eachSaved(function(path)
    local info = love.filesystem.getInfo(path, "file")
    if info and size + info.size > MAX_STORAGE then
      truncated = true
    elseif info then
      local data = love.filesystem.read(path)
      local isText = require("utf8").len(data) and not data:find("\237[\160-\191]") and data:sub(1, #BASE64) ~= BASE64
      files[path], size = isText and data or BASE64 .. love.data.encode("string", "base64", data), size + info.size
    end
  end)
  return next(files) and { ["local"] = files } or nil, truncated
end

local function takeScreen()
  love.graphics.present = function() run.unshown, run.png = true, nil end
  for _, name in ipairs({ "print", "printf" }) do
    local draw = love.graphics[name]
    love.graphics[name] = function(text, ...)
      draw(text, ...)
      local words = {}
      for _, part in ipairs(type(text) == "table" and text or { text }) do
        words[#words + 1] = type(part) ~= "table" and part or nil -- a table is a colour
      end
      keep("text", table.concat(words))
    end
  end
end

local function focused()
  return next(run.away) == nil
end

-- A bot presses every key, so nothing that it does may leave the game.
local function takeDesktop()
  local function quit() report("blocked", "the game asked to quit") end
  os.exit = quit
  override(love.event, {
    quit = quit,
    pump = function() end,
    clear = function() run.queue = {} end,
    push = function(name, ...) (name == "quit" and quit or push)(name, ...) end,
    poll = constant(function()
      local event = table.remove(run.queue, 1)
      if event then
        return unpack(event, 1, event.n)
      end
    end),
  })
  override(love.system, { openURL = function(url) report("blocked", "the game asked to open " .. tostring(url)) end })
  override(love.window, {
    hasFocus = focused,
    hasMouseFocus = focused,
    isVisible = function() return not run.away.hide end,
    isMinimized = function() return run.away.hide == true end,
    setFullscreen = function() report("blocked", "the game asked to change to or from full screen") end,
    showMessageBox = function(title, message)
      report("dialog", tostring(title) .. ": " .. tostring(message))
      return 1
    end,
  })
  local newThread = love.thread and love.thread.newThread
  override(love.thread, {
    newThread = function(...)
      report("uncontrolled", "the game started a thread, which keeps real time")
      return newThread(...)
    end,
  })
end

--------------------------------------------------------------------- Input

-- LÖVE's names for the protocol's key codes, where they are more than the
-- code's last part in lower case.
local KEYS = {
  Enter = "return", ArrowLeft = "left", ArrowRight = "right", ArrowUp = "up", ArrowDown = "down",
  ShiftLeft = "lshift", ShiftRight = "rshift", ControlLeft = "lctrl", ControlRight = "rctrl",
  AltLeft = "lalt", AltRight = "ralt", MetaLeft = "lgui",
  NumpadEnter = "kpenter", NumpadAdd = "kp+", NumpadSubtract = "kp-", NumpadMultiply = "kp*",
  NumpadDivide = "kp/", NumpadDecimal = "kp.",
  Backquote = "`", Minus = "-", Equal = "=", BracketLeft = "[", BracketRight = "]", Backslash = "\\",
  Semicolon = ";", Quote = "'", Comma = ",", Period = ".", Slash = "/",
}
for digit = 0, 9 do
  KEYS["Numpad" .. digit] = "kp" .. digit
end

local held = {} -- keys by name, buttons by number
local sharing = {} -- for each key, the names that hold it down, such as "/" and "?"
local shifting = {} -- the keys that hold Shift down, Shift itself among them
local mouse = { x = 0, y = 0, relative = false }

local function takeInput()
  local function isDown(...)
    for _, which in ipairs(type(...) == "table" and ... or { ... }) do
      if held[which] then
        return true
      end
    end
    return false
  end
  -- The real ones still check their arguments, so a misspelled key is the
  -- error that a player would get.
  local function polling(check)
    return function(...)
      check(...)
      return isDown(...)
    end
  end
  local keyboard = love.keyboard or {}
  override(love.keyboard, { isDown = polling(keyboard.isDown), isScancodeDown = polling(keyboard.isScancodeDown) })
  override(love.mouse, {
    isDown = isDown,
    getPosition = function() return mouse.x, mouse.y end,
    getX = function() return mouse.x end,
    getY = function() return mouse.y end,
    setPosition = function(x, y) mouse.x, mouse.y = x, y end,
    setX = function(x) mouse.x = x end,
    setY = function(y) mouse.y = y end,
    setGrabbed = function() end,
    setRelativeMode = function(on) mouse.relative = on return true end,
    getRelativeMode = function() return mouse.relative end,
  })
end

-- Reports whether the key or button has changed.
local function hold(which, down)
  local was = held[which] or false
  held[which] = down
  return was ~= down
end

local function pressKey(key, down)
  if hold(key, down) then
    push(down and "keypressed" or "keyreleased", key, key, false)
    return true
  end
end

-- Each delivers one kind of input, or returns why it cannot.
local deliver = {}

function deliver.text(input)
  if not love.keyboard.hasTextInput() then
    return "the game has turned text input off"
  end
  for character in input.text:gmatch("[^\128-\191][\128-\191]*") do
    push("textinput", character)
  end
end

function deliver.key(input)
  if input.code == "" then
    return "a US keyboard has no such key"
  end
  local key = KEYS[input.code] or input.code:gsub("^Key", ""):gsub("^Digit", ""):lower()
  if input.shift or key == "lshift" then
    shifting[input.name] = input.down or nil
    pressKey("lshift", next(shifting) ~= nil)
  end
  if key == "lshift" then
    return
  end
  local text = key == "space" and " " or #input.name == 1 and input.name
  sharing[key] = sharing[key] or {}
  sharing[key][input.name] = input.down or nil
  local changed = pressKey(key, next(sharing[key]) ~= nil)
  if changed and input.down and text and not (held.lctrl or held.rctrl) then
    deliver.text({ text = (held.lshift or held.rshift) and text or text:lower() })
  end
end

function deliver.move(input)
  local x, y = love.window.fromPixels(input.x, input.y)
  if x ~= mouse.x or y ~= mouse.y then
    push("mousemoved", x, y, x - mouse.x, y - mouse.y, input.kind == "touch" or input.kind == "slide")
    mouse.x, mouse.y = x, y
  end
end

function deliver.button(input)
  deliver.move(input)
  local button = input.name == "right" and 2 or 1
  if hold(button, input.down) then
    local presses = input.kind == "double-click" and 2 or 1
    push(input.down and "mousepressed" or "mousereleased", mouse.x, mouse.y, button, input.kind == "touch", presses)
  end
end

deliver["double-click"] = deliver.button

-- LÖVE counts the wheel in notches, upwards, and a notch scrolls about 100 pixels.
function deliver.wheel(input)
  deliver.move(input)
  if input.value ~= 0 then
    local notches = math.max(1, math.floor(math.abs(input.value) / 100 + 0.5))
    push("wheelmoved", 0, input.value > 0 and -notches or notches)
  end
end

function deliver.enter(input)
  local ok, err = pcall(playwitness.enter, input.name)
  return not ok and "playwitness.enter failed: " .. tostring(err) or nil
end

--------------------------------------------------------------------- Touch

local fingers = {} -- those that are down, the oldest first, each with its id, x and y
local FINGER_IDS = { ["1"] = newproxy(), ["2"] = newproxy() }

local function findFinger(id)
  for i, finger in ipairs(fingers) do
    if finger.id == id then
      return finger, i
    end
  end
  error("Invalid active touch ID", 3)
end

local function takeTouch()
  override(love.touch, {
    getTouches = function()
      run.polled.touch = true
      local ids = {}
      for i, finger in ipairs(fingers) do
        ids[i] = finger.id
      end
      return ids
    end,
    getPosition = function(id)
      local finger = findFinger(id)
      return finger.x, finger.y
    end,
    getPressure = function(id) return findFinger(id) and 1 end,
  })
end

-- As on a phone, the finger that touches an empty screen also works the mouse.
function deliver.touch(input)
  local id = FINGER_IDS[input.name]
  local x, y = love.window.fromPixels(input.x, input.y)
  if input.down then
    table.insert(fingers, { id = id, x = x, y = y, isMouse = #fingers == 0 })
  end
  local finger, i = findFinger(id)
  if finger.isMouse then
    deliver.button(input)
  end
  push(input.down and "touchpressed" or "touchreleased", id, x, y, 0, 0, 1)
  if not input.down then
    table.remove(fingers, i)
  end
end

function deliver.slide(input)
  local finger = findFinger(FINGER_IDS[input.name])
  local x, y = love.window.fromPixels(input.x, input.y)
  if finger.isMouse then
    deliver.move(input)
  end
  push("touchmoved", finger.id, x, y, x - finger.x, y - finger.y, 1)
  finger.x, finger.y = x, y
end

------------------------------------------------------------------- Gamepad

-- The protocol's names and LÖVE's, in the order of the joystick's own numbers.
local PAD_BUTTONS = {
  { "a", "a" }, { "b", "b" }, { "x", "x" }, { "y", "y" }, { "back", "back" }, { "home", "guide" }, { "start", "start" },
  { "ls", "leftstick" }, { "rs", "rightstick" }, { "lb", "leftshoulder" }, { "rb", "rightshoulder" },
  { "up", "dpup" }, { "down", "dpdown" }, { "left", "dpleft" }, { "right", "dpright" },
}
local PAD_AXES = {
  { "lx", "leftx" }, { "ly", "lefty" }, { "rx", "rightx" }, { "ry", "righty" }, { "lt", "triggerleft" }, { "rt", "triggerright" },
}

local padButtons, padAxes = {}, {} -- each under both its LÖVE name and its number

local function padIsDown(_, ...)
  for _, which in ipairs(type(...) == "table" and ... or { ... }) do
    if padButtons[which] then
      return true
    end
  end
  return false
end

local function padAxis(_, which)
  return padAxes[which] or 0
end

-- Stands in for a Joystick.
local pad = {
  isDown = padIsDown,
  isGamepadDown = padIsDown,
  getAxis = padAxis,
  getGamepadAxis = padAxis,
  getAxes = function()
    local values = {}
    for i = 1, #PAD_AXES do
      values[i] = padAxes[i] or 0
    end
    return unpack(values)
  end,
  getAxisCount = constant(#PAD_AXES),
  getButtonCount = constant(#PAD_BUTTONS),
  getHatCount = constant(0),
  getHat = constant("c"),
  getID = function() return 1, 1 end,
  getGUID = constant(("0"):rep(32)),
  getName = constant("Standard Gamepad"),
  getDeviceInfo = function() return 0, 0, 0 end,
  getGamepadMapping = constant(nil),
  getGamepadMappingString = constant(nil),
  isConnected = constant(true),
  isGamepad = constant(true),
  isVibrationSupported = constant(false),
  setVibration = constant(false),
  getVibration = function() return 0, 0 end,
  release = constant(true),
  type = constant("Joystick"),
  typeOf = function(_, name) return name == "Joystick" or name == "Object" end,
}

local function hasPad()
  return run.machine.gamepad and love.joystick ~= nil
end

local function takeGamepad()
  local function joysticks()
    run.polled.pad = true
    return { hasPad() and pad or nil }
  end
  override(love.joystick, { getJoysticks = joysticks, getJoystickCount = function() return #joysticks() end })
  if hasPad() then
    push("joystickadded", pad)
  end
end

function deliver.pad(input)
  local name, down = input.name:gsub("^pad%.", ""), input.value > 0
  for i, names in ipairs(PAD_AXES) do
    if names[1] == name and padAxis(pad, i) ~= input.value then
      padAxes[i], padAxes[names[2]] = input.value, input.value
      push("gamepadaxis", pad, names[2], input.value)
      push("joystickaxis", pad, i, input.value)
    end
  end
  for i, names in ipairs(PAD_BUTTONS) do
    if names[1] == name and padIsDown(pad, i) ~= down then
      padButtons[i], padButtons[names[2]] = down, down
      push(down and "gamepadpressed" or "gamepadreleased", pad, names[2])
      push(down and "joystickpressed" or "joystickreleased", pad, i)
    end
  end
end

---------------------------------------------------------------- The window

-- LÖVE lets go of every key when its window loses the focus, and goes on
-- making frames while it is minimised.
function deliver.blur(input)
  local had = focused()
  run.away[input.kind] = input.down or nil
  if had and not focused() then
    for key in pairs(held) do
      if type(key) == "string" then
        pressKey(key, false)
      end
    end
    sharing, shifting = {}, {}
  end
  if had ~= focused() then
    push("focus", focused())
  end
end

function deliver.hide(input)
  deliver.blur(input)
  push("visible", not input.down)
end

-- Returns SDL's functions if a player could resize the window. LÖVE's own
-- setMode would also wipe the game's canvases, which a player's resize does not.
local function resizer()
  local ok, sdl = pcall(function()
    local ffi = require("ffi")
    ffi.cdef("void *SDL_GL_GetCurrentWindow(void); void SDL_SetWindowSize(void *window, int width, int height);")
    local library = ffi.os == "Windows" and ffi.load("SDL2") or ffi.C
    return library.SDL_SetWindowSize and library
  end)
  return ok and select(3, love.window.getMode()).resizable and sdl or nil
end

local pump -- defined with the socket

function deliver.resize(input)
  local sdl, flags = resizer(), select(3, love.window.getMode())
  local width, height = love.window.fromPixels(input.x, input.y)
  if not sdl then
    return "the window can no longer be resized"
  elseif width < flags.minwidth or height < flags.minheight then
    return ("the window's least size is %dx%d"):format(flags.minwidth, flags.minheight)
  end
  sdl.SDL_SetWindowSize(sdl.SDL_GL_GetCurrentWindow(), width, height)
  pump()
  real.present() -- the driver makes buffers of the new size only now
  love.graphics.clear(love.graphics.getBackgroundColor()) -- for a picture that comes before the next frame
  run.unshown, run.png = false, nil
  local nowWidth, nowHeight = love.graphics.getPixelDimensions()
  if nowWidth ~= input.x or nowHeight ~= input.y then
    return "the window manager did not allow that size"
  end
  push("resize", width, height)
end

---------------------------------------------------------------- The socket

local client

-- The window's own events, which must not reach the game.
local FROM_WINDOW = {}
for name in real.pairs(love.handlers) do
  FROM_WINDOW[name] = name ~= "threaderror"
end

-- Keeps the window alive, and lets its owner close it.
function pump()
  real.pump()
  for name, a, b, c, d, e, f in real.poll() do
    if name == "quit" then
      real.exit(0)
    elseif not FROM_WINDOW[name] then
      push(name, a, b, c, d, e, f)
    end
  end
end

-- Listens only until a client comes, so that the next one is turned away, and
-- tries again, until this run has ended and the game has started afresh.
local function accept()
  local port = tonumber(PORT:match("^%s*(%d+)%s*$") or "")
  if not port or port < 1 or port > 65535 then
    fail("PLAYWITNESS_PORT is " .. PORT .. ": set it to a port, such as 7777")
  end
  local server, err = socket.bind("127.0.0.1", port)
  if not server then
    fail("cannot listen on port " .. port .. " (" .. err .. "): set PLAYWITNESS_PORT to a free one")
  end
  server:settimeout(0.05)
  repeat
    pump()
    client = server:accept()
  until client
  server:close()
  client:setoption("tcp-nodelay", true)
end

local function sendLine(line)
  client:settimeout(nil)
  client:send(line .. "\n") -- if the client has left, the next receive says so
end

local function send(reply)
  sendLine(encode(reply))
end

-- Returns the next request, or nothing once the client has left.
local function receive()
  local line, err, partial
  repeat
    pump()
    client:settimeout(0.05)
    line, err, partial = client:receive("*l", partial)
  until err ~= "timeout"
  if not line then
    client:close()
    return nil
  end
  local ok, request = pcall(decode, line, 1)
  if ok and type(request) == "table" then
    return request
  end
  send({ ok = false, error = "a request is one JSON object on a line" })
  return receive()
end

-- Breaks out of an endless loop once the client has given up on it, so that
-- the hang can be played again. Compiled code would never call the hook.
local function watch()
  local due = socket.gettime() + 0.1
  debug.sethook(function()
    if socket.gettime() > due then
      client:settimeout(0)
      local _, err = client:receive(1)
      if err and err ~= "timeout" then
        error("the client has left")
      end
    end
  end, "", 100000)
end

local function crashed(err)
  debug.sethook()
  local trace = debug.traceback("", 2):gsub("\n[^\n]*playwitness%.lua[^\n]*", ""):gsub("^\n", "")
  if tostring(err):match("^%l+: 0x%x+$") then -- an address would make each repeat look new
    err = "a " .. type(err) .. " was raised as an error"
  end
  local source, message = tostring(err):match("^([^\n]-:%d+): (.*)$")
  if not source or source:find("playwitness.lua", 1, true) then -- it lies with the game's nearest line
    source = trace:match("\t([^\n%[]-%.lua:%d+):")
  end
  run.crash = run.crash or { ok = false, crash = true, error = message or tostring(err), source = source, trace = trace }
end

-- Runs the game's own code, and keeps its error.
local function play(f)
  watch()
  xpcall(f, crashed)
  debug.sethook()
end

-- Only a new process is a fresh start: LÖVE's own restart keeps threads and
-- the random numbers of particle systems. That is what Windows is left with.
local function restart()
  local ok, ffi = pcall(require, "ffi")
  if ok and ffi.os ~= "Windows" then
    ffi.cdef("int execvp(const char *file, const char **argv);")
    local argv = ffi.new("const char *[?]", #COMMAND + 1, COMMAND)
    argv[#COMMAND] = nil
    io.stdout:flush()
    ffi.C.execvp(argv[0], argv)
  end
  return "restart"
end

------------------------------------------------------------------ Commands

local HOOKS = { "scene", "state", "entities", "map" }

local function tick()
  run.ticks = run.ticks + 1
  run.time = math.max(run.time, run.ticks / run.rate)
  run.text, run.truncated.text = {}, nil
  local start = socket.gettime()
  run.frame()
  table.insert(run.costs, math.max(socket.gettime() - start, 0) * 1000)
  run.reads = 0
end

local function show()
  if run.unshown then
    run.unshown = false
    real.present()
  end
end

local function declaration()
  local codes, actions, senses = {}, {}, { "events", "text", "sounds", "costs", "storage", "listening" }
  for code, key in real.pairs(KEYS) do
    codes[key] = code
  end
  for name, key in pairs(playwitness.actions or {}) do
    actions[#actions + 1] = { name = name, key = codes[key] or key }
  end
  for _, hook in ipairs(HOOKS) do
    senses[#senses + 1] = playwitness[hook] and hook or nil
  end
  local phone = run.machine.device == "phone" and love.touch ~= nil
  local inputs = { "double-click", "wheel", "blur", "hide" }
  inputs[#inputs + 1] = phone and "touch" or nil
  inputs[#inputs + 1] = hasPad() and "pad" or nil
  inputs[#inputs + 1] = resizer() and "resize" or nil
  local width, height = love.graphics.getPixelDimensions()
  return {
    ok = true, tickRate = run.rate, keyboard = love.keyboard ~= nil, pointer = true,
    inputs = inputs, device = phone and "phone" or nil,
    actions = actions, states = playwitness.enter and playwitness.states, senses = senses,
    pictures = true, width = width, height = height,
    renderer = ("LÖVE %s, %s"):format(love._version, table.concat({ love.graphics.getRendererInfo() }, " ")),
  }
end

-- The callbacks by which a game listens for each further kind of input.
local CALLBACKS = {
  wheel = { "wheelmoved" },
  touch = { "touchpressed", "touchmoved", "touchreleased" },
  pad = { "gamepadpressed", "gamepadreleased", "gamepadaxis", "joystickadded", "joystickpressed", "joystickaxis" },
}

local function listening()
  local kinds = {}
  for kind, callbacks in pairs(CALLBACKS) do
    local listens = run.polled[kind]
    for _, name in ipairs(callbacks) do
      listens = listens or love[name]
    end
    kinds[#kinds + 1] = listens and kind or nil
  end
  return kinds
end

-- Returns a sense, and whether some of it was left out.
local function sense(name)
  if name == "text" or name == "costs" then
    return run[name], run.truncated[name]
  elseif name == "events" or name == "sounds" then
    local items, truncated = run[name], run.truncated[name]
    run[name], run.truncated[name] = {}, nil
    return items, truncated
  elseif name == "storage" then
    return storage()
  elseif name == "listening" then
    return listening()
  end
  return (playwitness[name]())
end

local commands = {}

function commands.hello()
  return { ok = true, protocol = 1 }
end

function commands.advance(request)
  local reply = { ok = true, undelivered = {}, truncated = {} }
  run.costs = {}
  play(function()
    for i, input in ipairs(request.inputs or {}) do
      local reason = (deliver[input.kind] or constant("the game takes no input of this kind"))(input)
      if reason then
        table.insert(reply.undelivered, { index = i - 1, reason = reason })
      end
    end
    for i = 1, request.ticks or 0 do
      if i == 1 then
        show()
      end
      tick()
    end
  end)
  if run.crash then
    run.crash.incidents = run.incidents
    return run.crash
  end
  for _, name in ipairs(request.senses or {}) do
    local value, truncated = sense(name)
    reply[name] = value
    if truncated then
      table.insert(reply.truncated, name)
    end
  end
  reply.draws, reply.incidents, run.incidents = run.draws, run.incidents, {}
  return reply
end

-- Takes the frame that was last drawn, since drawing again could change the game.
function commands.picture()
  if not run.png then
    love.graphics.captureScreenshot(function(image)
      run.png = love.data.encode("string", "base64", image:encode("png"))
    end)
    run.unshown = true
    show()
  end
  return { ok = true, png = run.png }
end

-- An error here is ours or a hook's, not the game's: it is a refusal, with no trace.
local function answer(command, request)
  local ok, line = pcall(function()
    assert(command, "unknown cmd, or not the time for it")
    return encode(command(request))
  end)
  sendLine(ok and line or encode({ ok = false, error = tostring(line) }))
end

-- Answers reset, then the rest of the run.
local function serve()
  local failure = run.refusal or run.crash
  answer(failure and constant(failure) or declaration)
  for request in receive do
    answer(run.crash and constant(run.crash) or commands[request.cmd], request)
  end
  return restart()
end

---------------------------------------------------------------------- Boot

-- Holds main.lua at its first line until a client has chosen the seed.
local function awaitReset()
  while true do
    accept()
    for request in receive do
      if request.cmd == "reset" then
        return request
      end
      answer(request.cmd == "hello" and commands.hello, request)
    end
  end
end

-- LÖVE gets our loop and our error handler, whichever the game assigns. The
-- game's own love.run still makes each frame.
local function takeLoop()
  local assigned, started = {}, false
  local ours = {}
  function ours.run()
    if started then -- the game's love.run wraps what it found there
      return real.run()
    end
    started = true
    play(function()
      run.frame = (assigned.run or real.run)()
      love.window.setVSync(0)
      tick()
    end)
    return serve
  end
  function ours.errorhandler(err)
    crashed(err)
    return serve
  end
  love.run, love.errorhandler = nil, nil
  setmetatable(love, {
    __index = ours,
    __newindex = function(_, name, value) rawset(ours[name] and assigned or love, name, value) end,
  })
end

local reset = awaitReset()
if jit then
  jit.off()
  jit.flush()
end
run.machine = reset.machine or {}
run.rate = run.machine.refreshRate or run.rate
takeClock(tonumber(reset.time) or 0)
takeChance(tonumber(reset.seed) or 0)
takeSound()
takeOrder()
takeStorage(reset.storage and reset.storage["local"] or {})
takeScreen()
takeDesktop()
takeInput()
takeTouch()
takeGamepad()
takeLoop()
watch()

return playwitness
