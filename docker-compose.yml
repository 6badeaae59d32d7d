# A lab's server. docs/hosting.md says what to put in .env.
name: explainee

x-explainee: &explainee
  build: {context: ., target: explainee}
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [outside, inside]
  env_file: .env
  environment:
    EXPLAINEE_SECRET_KEY: ${EXPLAINEE_SECRET_KEY:?Set it in .env, to the output of openssl rand -hex 32}
    EXPLAINEE_PUBLIC_URL: https://${EXPLAINEE_DOMAIN:?Set it in .env, to the server's host name}
    EXPLAINEE_INTERNAL_URL: http://web:8000
    DATABASE_URL: postgres://explainee:${POSTGRES_PASSWORD:?Set it in .env, to the output of openssl rand -hex 32}@postgres:5432/explainee
    REDIS_URL: redis://redis:6379/0
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

x-timing: &timing
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 60s

x-alive: &alive
  <<: *timing
  test: [CMD-SHELL, "find /tmp/alive -mmin -1 | grep -q ."]

services:
  proxy:
    build: {context: ., target: proxy}
    restart: unless-stopped
    networks: [outside]
    ports: ["80:80", "443:443"]
    environment:
      EXPLAINEE_DOMAIN: ${EXPLAINEE_DOMAIN}
    volumes: ["certificates:/data"]
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      <<: *timing
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:2020/"]

  web:
    <<: *explainee
    command: [web, --bind, "0.0.0.0:8000"]
    healthcheck:
      <<: *timing
      test: [CMD, python, -c, "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/health/')"]

  # Payments, uploads and upkeep, which must not wait behind fits.
  worker-short:
    <<: *explainee
    command: [worker, short, --alive-file, /tmp/alive]
    stop_grace_period: 90s
    healthcheck: *alive

  worker-long:
    <<: *explainee
    command: [worker, long, --alive-file, /tmp/alive]
    # Hugging Face's models, so that an upgrade need not download them again.
    volumes: ["models:/home/mambauser/.cache"]
    healthcheck: *alive

  beat:
    <<: *explainee
    command: [beat, --alive-file, /tmp/alive]
    healthcheck: *alive

  migrate:
    <<: *explainee
    command: [migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:18
    user: postgres
    # A web container holds 16 connections.
    command: [postgres, -c, max_connections=300]
    shm_size: 256mb
    restart: unless-stopped
    networks: [inside]
    environment:
      POSTGRES_USER: explainee
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["database:/var/lib/postgresql"]
    healthcheck:
      <<: *timing
      test: [CMD, pg_isready, -q, -h, 127.0.0.1, -U, explainee]

  # It keeps nothing: jobs live in the database, and a lost message is sent again.
  redis:
    image: redis:8
    user: redis
    command: [redis-server, --save, ""]
    restart: unless-stopped
    networks: [inside]
    healthcheck:
      <<: *timing
      test: [CMD, redis-cli, ping]

networks:
  outside:
  inside:
    internal: true

volumes:
  certificates:
  database:
  models:
