launch:
  start: node server.js --port ${port} --delay ${delay} --fault ${fault}

vars: {theme: abyss, title: Abyssal Pearl, jackpot: "Leviathan's Hoard", delay: 0, fault: none}

# Takes play and sweep to the reels. The first checks reuse its steps.
setup:
  - &sign-up
    - fill: {label: Player name, value: Nemo}
    - fill: {label: Country, value: Portugal}
    - fill: {label: Email, value: "smoke-${unique}@example.com"}
    - fill: {label: Password, value: twenty-thousand}
    - fill: {label: Experience, value: First dive}
    - fill: {label: I know these credits are pretend, value: true}
    - click: {role: button, name: Register}
    - expect: {text: Account created}
  - &log-in
    - fill: {label: Email, value: "smoke-${unique}@example.com"}
    - fill: {label: Password, value: twenty-thousand}
    - click: {role: button, name: Log in}
    - expect: {text: "Welcome aboard, Nemo"}
  - click: {role: button, name: Got it}

checks:
  - name: the themed title shows
    steps:
      - expect: {role: heading, name: "${title}"}

  - name: sign up
    steps: *sign-up

  - name: log in
    steps: *log-in

  - name: the tutorial opens and closes
    steps:
      - expect: {role: dialog, name: How to play}
      - click: {role: button, name: Got it}
      - expect: {role: dialog, absent: true}

  - name: a new player has 1000 credits
    steps:
      - expect: {testid: credits, text: 1000}

  - name: idle screen
    steps:
      - look:
          rubric: >
            The title, the palette and an illustrated background all say "deep sea".
            The reels and the pay table are readable, and no dialog covers them.
          min: 4
          model: strong

  - name: the bet can be raised
    steps:
      - click: {role: button, name: Raise the bet}
      - expect: {testid: bet, text: 20}

  - name: a spin takes the bet and locks the button
    steps:
      - click: {testid: spin-button}
      - expect: {testid: credits, text: 980}
      - expect: {testid: spin-button, disabled: true}

  - name: mid-spin
    steps:
      - wait: 300ms
      - look: The reels are blurred by motion and stay inside their frame.

  - name: the spin ends in a win or no win
    steps:
      - expect: {testid: spin-button, enabled: true}
      - expect: {testid: result, text: win}

  - name: settled
    steps:
      - look: Three sharp symbols sit on the middle line, above a readable result.

  - name: the themed jackpot comes up
    steps:
      # Any twelve spins in a row hold a jackpot, so this is not left to chance.
      - repeat:
          max: 20
          steps: [{click: {testid: spin-button}}, {wait: 3s}]
          until: {text: "${jackpot}"}

  - name: every API call carries the theme
    steps:
      - expect: {requests: {url: /api/, json: {theme: "${theme}"}}}

  - name: the console is clean
    steps:
      - expect: {console: clean}
