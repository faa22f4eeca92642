game: tcp://127.0.0.1:7777
model: {backend: anthropic, max_calls: 60, timeout: 5 min, coordinates: grid}
ignore: [ResizeObserver]
measure_for: 20s
timeout: 4s
allow: {remote: true, server_writes: true}
profile: {stats: {gold: {min: 0}}}
setup: [{tap: Enter}]
