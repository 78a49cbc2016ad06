# It runs only under a signature that you trust: jos seal privileged.jos.yaml --sign
id: privileged
intent: Run only once someone has vouched for this very text
security: { tier: privileged }
run: [echo, somebody vouched for this]
