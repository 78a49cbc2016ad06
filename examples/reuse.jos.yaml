# Run it with: jos run reuse.jos.yaml --library library
jos: { version: 2.0.0, kind: flow }
meta: { name: reuse }
intention: { objective: Use one template twice }
requires:
  - { kind: artifact, name: tour.greet, version: ^1.2 }
orchestration:
  definitions:
    english: { use: tour.greet@^1.2, with: { name: world } }
    spanish: { use: tour.greet@^1.2, with: { name: mundo, greeting: Hola } }
  flows:
    main: { steps: [english, spanish] }
