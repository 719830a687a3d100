# Put the token in a file named `token` beside this one. Then: docker compose up --detach --build
services:
  zeitnot:
    build: .
    # The daemon exits when it is stuck, because Docker restarts nothing that is merely unhealthy.
    restart: unless-stopped
    # On a stop it finishes its games. 30+20, the slowest in config.yml, takes about this long.
    stop_grace_period: 2h
    environment:
      LICHESS_BOT_TOKEN_FILE: /run/secrets/token
      # For Prometheus on the host, uncomment this and `ports`.
      # ZEITNOT_WEB_HOST: 0.0.0.0
      # For the pages, this as well, with the variable set in your shell or in .env.
      # ZEITNOT_WEB_SECRET: ${ZEITNOT_WEB_SECRET}
    # ports: ["127.0.0.1:8724:8724"]
    secrets: [token]
    volumes:
      - ./config.yml:/etc/zeitnot/config.yml:ro
      - state:/data
    read_only: true
    cap_drop: [ALL]
    logging:
      driver: local
      options: {max-size: 10m, max-file: "5"}

secrets:
  token:
    file: ./token

volumes:
  state:
