# For a first week: records what the default policy would do, and passes mail on as it came.
# It protects nothing. Every key is in docs/policy-reference.md.
version: observe-1
mode: observe

senders:
  trust_results_from: []          # such as [mx.shop.example]

outbound:
  recipients:
    allow: []
  urls:
    allow: [shop.example, "*.shop.example"]
