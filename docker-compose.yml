# Cutterhead for a team. Settings go in a file named .env beside this one: see docs/operations.md.
name: cutterhead

x-service: &service
  restart: unless-stopped
  logging:
    driver: local

x-portal: &portal
  <<: *service
  build: .
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - path: .env
      required: false
  environment:
    CUTTERHEAD_DATA_DIR: /data
    CUTTERHEAD_SECRET_KEY_FILE: /secrets/secret-key
    CUTTERHEAD_DATABASE_URL: postgresql://cutterhead@database:5432/cutterhead
    CUTTERHEAD_DATABASE_PASSWORD_FILE: /secrets/database-password
    CUTTERHEAD_BROKER_URL: redis://broker:6379/0
    CUTTERHEAD_BROKER_PASSWORD_FILE: /secrets/broker-password
    CUTTERHEAD_LOG_LEVEL: ${CUTTERHEAD_LOG_LEVEL:-INFO}
  volumes:
    - data:/data
    - secrets:/secrets:ro

x-after-web: &after-web
  depends_on:
    web: {condition: service_healthy}
  healthcheck:
    test: [CMD-SHELL, "find /tmp/pulse -mmin -1 | grep -q ."]
    interval: 15s
    start_period: 1m

x-after-secrets: &after-secrets
  depends_on:
    secrets: {condition: service_completed_successfully}

services:
  web:
    <<: *portal
    # It migrates the database before it answers, and the other parts wait for that.
    command: cutterhead serve --only web --host 0.0.0.0 --port 8000 --no-browser
    ports:
      - ${CUTTERHEAD_LISTEN:-127.0.0.1:8000}:8000
    volumes:
      - data:/data
      - secrets:/secrets:ro
      - backups:/backups
    depends_on:
      database: {condition: service_healthy}
      broker: {condition: service_healthy}
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib import request as r; r.build_opener(r.ProxyHandler({})).open("http://127.0.0.1:8000/healthz")
      interval: 10s
      start_period: 2m

  workers:
    <<: [*portal, *after-web]
    command: cutterhead serve --only workers --workers ${CUTTERHEAD_WORKERS:-2} --pulse /tmp/pulse
    # Fits give way to pages.
    cpu_shares: 128

  sweeper:
    <<: [*portal, *after-web]
    command: cutterhead serve --only sweeper --pulse /tmp/pulse

  database:
    <<: [*service, *after-secrets]
    image: postgres:17
    command: postgres -c max_connections=300
    environment:
      POSTGRES_USER: cutterhead
      POSTGRES_PASSWORD_FILE: /secrets/database-password
    volumes:
      - database:/var/lib/postgresql/data
      - secrets:/secrets:ro
    healthcheck:
      test: [CMD-SHELL, pg_isready --host 127.0.0.1 --port 5432 --username cutterhead]
      interval: 5s
      start_period: 1m

  broker:
    <<: [*service, *after-secrets]
    image: redis:7
    user: redis
    volumes:
      - secrets:/secrets:ro
    # Its messages only wake workers, so it keeps nothing.
    command:
      - sh
      - -c
      - exec redis-server --bind 0.0.0.0 --port 6379 --save "" --requirepass "$$(cat /secrets/broker-password)"
    healthcheck:
      test:
        - CMD-SHELL
        - REDISCLI_AUTH="$$(cat /secrets/broker-password)" redis-cli -p 6379 ping | grep -q PONG
      interval: 5s

  secrets:
    build: .
    network_mode: none
    volumes:
      - secrets:/secrets
    command:
      - sh
      - -ec
      - |
        for name in secret-key database-password broker-password; do
          test -s "/secrets/$$name" ||
            python -c "import secrets; print(secrets.token_hex(32), end='')" > "/secrets/$$name"
        done

volumes:
  backups:
  data:
  database:
  secrets:
