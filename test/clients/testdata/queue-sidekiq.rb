# The job queue of queue_test.go, through Sidekiq's own server, which stops once the last job has run.
require "sidekiq/cli"

class Count
  include Sidekiq::Worker

  def perform(left)
    Sidekiq.redis { |redis| redis.rpush("counted", left) }
    left.zero? ? Process.kill("TERM", Process.pid) : Count.perform_async(left - 1)
  end
end

unless Sidekiq::CLI.instance.environment
  server = Sidekiq::CLI.instance
  server.parse(["--require", File.expand_path(__FILE__), "--concurrency", "2"])
  Count.perform_async(2)
  server.run
end
