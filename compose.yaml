services:
  bitloom:
    build: .
    ports:
      # This host only. Set a password before publishing it more widely: see docs/docker.md.
      - "127.0.0.1:6379:6379"
    volumes:
      - data:/data
    healthcheck:
      test: redis-cli ping | grep PONG
      interval: 5s
      timeout: 3s
      retries: 5
      # PING is answered with LOADING until the data is in memory.
      start_period: 5m
    # A snapshot is saved on the way down, which can outlast the default of 10 seconds.
    stop_grace_period: 2m
    restart: unless-stopped

volumes:
  data:
