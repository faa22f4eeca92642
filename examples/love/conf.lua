function love.conf(t)
  t.identity = "fireflies"
  t.window.title = "Fireflies"
  t.window.width, t.window.height = 480, 270
  t.modules.audio, t.modules.sound, t.modules.joystick = false, false, false
end
