# Release a5d9b4a accepts this file, which uses each of its keys. It never changes.
# The key game is missing only because it cannot stand beside launch.start.
launch:
  install: npm ci
  start: npm start -- --port ${port}
  url: http://localhost:${port}/play
  dir: web
  timeout: 90s
viewport: {width: 640, height: 360}
actions: {fire: X, steer+: ArrowRight, steer-: ArrowLeft}
ignore: [advert]
offline: true
realtime: true
real_autoplay: true
allow: {remote: true, server_writes: true}
vars: {theme: abyss}
model:
  backend: openai
  name: small
  base_url: http://localhost:11434/v1
  max_calls: 60
  max_tokens: 90000
  timeout: 1m
  coordinates: grid
judges: {cheap: small, strong: large}
measure_for: 45s
timeout: 4s
handoff: [agent, -p]
profile:
  base: generic
  stats: {hp: {min: 0, max: max_hp}}
  clocks: [turn]
  won: [won]
  ended: [dead]
  position: [x, y]
  speed: 1.5
  moves: {up: north, down: south, left: steer-, right: steer+}
  pass: [rest]
  map: {solid: ["#"], locked: [D], key: [k], pickup: [$], shop: [S], goal: [">"], enemy: [rat]}
  message: log
  health: {stat: hp, damage: 'hit for (\d+)', heal: healed, heals: 5}
  keys: keys
  uses: [{action: drink, spends: potions, restores: hp}]
  purchases: [{action: buy, gives: potions, pays: gold, price: 10}]
setup:
  - click: Play
checks:
  - name: inputs
    steps:
      - click: {role: button, name: Go, label: Start, testid: go, placeholder: Here, text: Go on, describe: the arrow, exact: true}
      - click: {x: 480, y: 270}
      - fill: {label: Email, value: "a-${unique}@example.com"}
      - type: hello
      - tap: [right, fire]
      - hold: right for 2s
      - hold: {key: left, for: 1s}
      - wait: 3s
      - goto: /shop
      - enter: boss
      - repeat: {max: 20, steps: [{tap: Space}], until: {text: Jackpot}, chance: true}
  - name: expectations
    steps:
      - expect: {text: Loading, absent: true, within: 2s}
      - expect: {testid: spin, enabled: true}
      - expect: {testid: spin, disabled: true}
      - expect: {label: Bet, value: "10"}
      - expect: {url: /lobby}
      - expect: {console: clean}
      - expect:
          requests: {url: /api/*, method: POST, contains: "${theme}", query: {a: b}, header: {X-Theme: c}, json: {bets.0.n: 4}}
      - look: {rubric: A deep sea., min: 4, model: strong}
