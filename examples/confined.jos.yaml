jos: {version: 2.0.0, kind: atom}
meta: {name: confined}
intention:
  objective: Look outside the working folder, and be denied
security: {tier: sandbox}
execution:
  engine: shell
  run: [sh, -c, 'ls .. || echo "the wall holds"']
