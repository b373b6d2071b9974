# The counting job of job_test.go, through redis-rb.
require "json"
require "redis"

client = Redis.new(url: ENV.fetch("REDIS_URL"))
numbers = ->(replies) { replies.map { |reply| { true => 1, false => 0 }.fetch(reply, reply) } }

pipelined = client.pipelined do |pipeline|
  1000.times do |user|
    pipeline.setbit("monday", 2 * user, 1)
    pipeline.setbit("tuesday", 3 * user, 1)
    pipeline.pfadd("visitors", user)
  end
end

committed = client.multi do |transaction|
  transaction.bitop("AND", "both", "monday", "tuesday")
  transaction.bitcount("both")
  transaction.expire("both", 3600)
  transaction.hincrby("streaks", "ann", 2)
  transaction.sadd("winners", %w[ann bob])
end

client.call("BF.ADD", "seen", "ann")
client.call("CF.ADD", "coupons", "ann")

refusal = begin
  client.getbit("streaks", 0)
rescue Redis::CommandError => e
  e.message
end

puts JSON.generate(
  pipelined: [pipelined.size, numbers.(pipelined).sum],
  committed: numbers.(committed),
  visitors: client.pfcount("visitors"),
  bytes: client.getrange("both", 0, 2).unpack1("H*"),
  streaks: client.hgetall("streaks"),
  winners: client.smembers("winners").sort,
  seen: client.call("BF.MEXISTS", "seen", "ann", "bob").map(&:positive?),
  deleted: Array.new(2) { client.call("CF.DEL", "coupons", "ann").positive? },
  missing: client.get("missing"),
  refusal: refusal
)
