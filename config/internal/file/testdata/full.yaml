launch: {install: npm install, start: "npm start -- --port ${port}", url: "http://localhost:${port}"}
model: {backend: anthropic, name: claude-sonnet-5-6}
judges: {cheap: claude-haiku-5-5, strong: claude-opus-5-6}
viewport: {width: 960, height: 540}
actions: {fire: X, steer+: ArrowRight, steer-: ArrowLeft}
ignore: ["ResizeObserver loop"]
profile:
  stats: {gold: {min: 0}, hp: {min: 0, max: max_hp}}
setup: [{click: {text: Guest}}]
checks:
  - name: sign up
    steps:
      - fill: {label: Email, value: "smoke-${unique}@example.com"}
      - click: {role: button, name: Register}
      - expect: {text: Welcome}
  - name: themed win
    steps:
      - repeat: {max: 20, steps: [{click: {testid: spin-button}}, {wait: 3s}], until: {text: "Pharaoh's Fortune"}}
      - expect: {requests: {url: /api/, contains: "${theme}"}}
      - expect: {console: clean}
  - name: idle screen
    steps:
      - look: {rubric: "The title and palette match an ancient Egypt theme.", min: 3, model: strong}
