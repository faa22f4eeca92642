game: game
viewport: {width: 160, height: 90}
actions: {left: ArrowLeft, right: ArrowRight, cast: X}
ignore: [advert]
offline: true
measure_for: 10m
timeout: 1s
vars: {player: Ann}
setup:
  - &start
    - fill: {label: Name, value: "${player}"}
    - click: {role: button, name: Start}
checks:
  - name: it starts
    steps: [*start, {expect: Metres 0}]
  - name: it walks
    steps:
      - repeat: {max: 3, steps: [{tap: right}], until: {text: Metres 40}}
  - name: it looks right
    steps: [{look: A gold square on navy.}]
  - name: it casts
    steps: [{tap: cast}, {expect: {console: clean}}]
