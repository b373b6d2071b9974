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
    restart: unless-stopped

volumes:
  data:
