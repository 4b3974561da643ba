# Make the login with: postern admin set prometheus --password-file postern.pass
rule_files: [alerts.yml]
scrape_configs:
  - job_name: postern
    basic_auth: {username: prometheus, password_file: postern.pass}
    static_configs:
      - targets: ["127.0.0.1:8025"]
