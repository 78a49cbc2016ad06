# The short form, in YAML: the least there is to write.
intent: Report the stock as JSON, and check the report in several ways
run: [echo, '{"item": "tea", "count": 3}']
id: criteria
limit: { time: 10s }
done:
  - exit: 0
  - stdout_matches: '"count": \d+'
  - not: { stdout_contains: error }
  - any: [{ file_exists: stock.csv }, { stderr_empty: true }]
  - json_schema:
      type: object
      required: [item, count]
      properties: { count: { type: integer, minimum: 1 } }
  # Plain words are recorded, and not checked.
  - The count is plausible
