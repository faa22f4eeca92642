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
-- Pictures, keys, the mouse, printed text and errors then work as they are.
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

local TICK_RATE = 60
local MAX_ITEMS = 1000 -- events, incidents or pieces of text in one reply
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
  events = {},
  incidents = {},
  text = {}, -- printed in the last frame
  truncated = {}, -- has "events" or "text" as a key if that list has left some out
  frame = nil, -- the function that love.run returned
  unshown = false, -- the last frame is still in the back buffer
  png = nil,
  crash = nil, -- the reply to every request from then on
}

-- Adds an item to run.events or run.text, or notes that it did not fit.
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
    step = constant(1 / TICK_RATE),
    getDelta = constant(1 / TICK_RATE),
    getAverageDelta = constant(1 / TICK_RATE),
    getFPS = constant(TICK_RATE),
    -- A frame limiter sleeps until the clock has moved.
    sleep = function(seconds) run.time = run.time + math.max(seconds, 0) end,
  })
  -- Some games step by the display's rate, and a virtual display has none.
  local getMode = love.window.getMode
  function love.window.getMode()
    local width, height, flags = getMode()
    flags.refreshrate = TICK_RATE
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
  override(Source, {
    play = function(source) cue(source).playing = true return true end,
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

-- The run saves to a folder of its own, so the player's saves are neither
-- read nor touched.
local function takeStorage()
  local fs, identity = love.filesystem, "playwitness-" .. PORT
  local function empty(dir)
    for _, name in ipairs(fs.getDirectoryItems(dir)) do
      local path = dir .. name
      if fs.getRealDirectory(path) == fs.getSaveDirectory() then
        if fs.getInfo(path, "directory") then
          empty(path .. "/")
        end
        fs.remove(path)
      end
    end
  end
  fs.setIdentity(identity)
  fs.setIdentity = function() end
  empty("")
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
    hasFocus = constant(true),
    hasMouseFocus = constant(true),
    setFullscreen = function() report("blocked", "the game asked to change to or from full screen") end,
    showMessageBox = function(title, message)
      report("dialog", tostring(title) .. ": " .. tostring(message))
      return 1
    end,
  })
  override(love.joystick, { getJoysticks = function() return {} end, getJoystickCount = constant(0) })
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
    push("mousemoved", x, y, x - mouse.x, y - mouse.y, false)
    mouse.x, mouse.y = x, y
  end
end

function deliver.button(input)
  deliver.move(input)
  local button = input.name == "right" and 2 or 1
  if hold(button, input.down) then
    push(input.down and "mousepressed" or "mousereleased", mouse.x, mouse.y, button, false, 1)
  end
end

function deliver.enter(input)
  local ok, err = pcall(playwitness.enter, input.name)
  return not ok and "playwitness.enter failed: " .. tostring(err) or nil
end

---------------------------------------------------------------- The socket

local client

-- The window's own events, which must not reach the game.
local FROM_WINDOW = {}
for name in real.pairs(love.handlers) do
  FROM_WINDOW[name] = name ~= "threaderror"
end

-- Keeps the window alive, and lets its owner close it.
local function pump()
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
  run.time = math.max(run.time, run.ticks / TICK_RATE)
  run.text, run.truncated.text = {}, nil
  run.frame()
  run.reads = 0
end

local function show()
  if run.unshown then
    run.unshown = false
    real.present()
  end
end

local function declaration()
  local codes, actions, senses = {}, {}, { "events", "text" }
  for code, key in real.pairs(KEYS) do
    codes[key] = code
  end
  for name, key in pairs(playwitness.actions or {}) do
    actions[#actions + 1] = { name = name, key = codes[key] or key }
  end
  for _, hook in ipairs(HOOKS) do
    senses[#senses + 1] = playwitness[hook] and hook or nil
  end
  local width, height = love.graphics.getPixelDimensions()
  return {
    ok = true, tickRate = TICK_RATE, keyboard = love.keyboard ~= nil, pointer = true,
    actions = actions, states = playwitness.enter and playwitness.states, senses = senses,
    pictures = true, width = width, height = height,
    renderer = ("LÖVE %s, %s"):format(love._version, table.concat({ love.graphics.getRendererInfo() }, " ")),
  }
end

local function sense(name)
  if name == "text" then
    return run.text
  elseif name == "events" then
    local events = run.events
    run.events, run.truncated.events = {}, nil
    return events
  end
  return playwitness[name]()
end

local commands = {}

function commands.hello()
  return { ok = true, protocol = 1 }
end

function commands.advance(request)
  local reply = { ok = true, undelivered = {}, truncated = {} }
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
    if run.truncated[name] then
      table.insert(reply.truncated, name)
    end
    reply[name] = sense(name)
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
  answer(run.crash and constant(run.crash) or declaration)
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
takeClock(tonumber(reset.time) or 0)
takeChance(tonumber(reset.seed) or 0)
takeSound()
takeOrder()
takeStorage()
takeScreen()
takeDesktop()
takeInput()
takeLoop()
watch()

return playwitness
