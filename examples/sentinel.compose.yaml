# Three Bitloom servers, and three Redis Sentinels that fail over between them:
#
#   docker compose -f examples/sentinel.compose.yaml up -d
#   docker compose -f examples/sentinel.compose.yaml kill bitloom-1
#   docker compose -f examples/sentinel.compose.yaml exec sentinel-1 redis-cli -p 26379 sentinel get-master-addr-by-name bitloom
#
# Clients join this network and ask the Sentinels for the primary named "bitloom". There is no
# password, so no port is published. In production, give each pair a machine of its own.
name: bitloom-sentinel

# Sentinel rewrites every configuration file as roles change, so each is written only once.
x-bitloom: &bitloom
  build: ..
  command:
    - sh
    - -c
    - |
      test -e redis.conf || echo "replicaof $$PRIMARY" >redis.conf
      exec docker-entrypoint.sh redis.conf
  environment:
    PRIMARY: 172.29.79.11 6379
  stop_grace_period: 2m
  restart: unless-stopped

x-sentinel: &sentinel
  image: redis:8.8
  command:
    - sh
    - -c
    - |
      test -e sentinel.conf || printf '%s\n' >sentinel.conf \
        'sentinel monitor bitloom 172.29.79.11 6379 2' \
        'sentinel down-after-milliseconds bitloom 5000' \
        'sentinel failover-timeout bitloom 60000'
      exec redis-sentinel sentinel.conf
  restart: unless-stopped

# The addresses are fixed, because a container's name stops resolving when it dies.
services:
  bitloom-1:
    <<: *bitloom
    environment:
      PRIMARY: no one
    networks: {default: {ipv4_address: 172.29.79.11}}
    volumes: [bitloom-1:/data]
  bitloom-2:
    <<: *bitloom
    networks: {default: {ipv4_address: 172.29.79.12}}
    volumes: [bitloom-2:/data]
  bitloom-3:
    <<: *bitloom
    networks: {default: {ipv4_address: 172.29.79.13}}
    volumes: [bitloom-3:/data]
  sentinel-1:
    <<: *sentinel
    networks: {default: {ipv4_address: 172.29.79.21}}
    volumes: [sentinel-1:/data]
  sentinel-2:
    <<: *sentinel
    networks: {default: {ipv4_address: 172.29.79.22}}
    volumes: [sentinel-2:/data]
  sentinel-3:
    <<: *sentinel
    networks: {default: {ipv4_address: 172.29.79.23}}
    volumes: [sentinel-3:/data]

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.79.0/24
          ip_range: 172.29.79.128/25 # for clients

volumes:
  bitloom-1:
  bitloom-2:
  bitloom-3:
  sentinel-1:
  sentinel-2:
  sentinel-3:
