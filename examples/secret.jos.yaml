# Run it with: jos run secret.jos.yaml --secret TOUR_TOKEN
id: secret
intent: Print a secret by mistake, and have it masked
env: [PATH, TOUR_TOKEN]
shell: true
run: echo "calling the service with ${TOUR_TOKEN:-no token}"
