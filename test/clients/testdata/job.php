<?php
// The counting job of job_test.go, through phpredis.

function connect(): Redis
{
    $url = parse_url(getenv('REDIS_URL'));
    $client = new Redis();
    $client->pconnect($url['host'], $url['port']);
    if (isset($url['pass'])) {
        $client->auth($url['pass']);
        $client->select((int) ltrim($url['path'], '/'));
    }
    return $client;
}

// As with two requests to one PHP worker, the second client must take over the first's connection.
$id = connect()->rawCommand('CLIENT', 'ID');
$client = connect();
if ($client->rawCommand('CLIENT', 'ID') !== $id) {
    throw new RuntimeException('the persistent connection was not reused');
}

$client->pipeline();
for ($user = 0; $user < 1000; $user++) {
    $client->setBit('monday', 2 * $user, true)->setBit('tuesday', 3 * $user, true)->pfAdd('visitors', ["$user"]);
}
$pipelined = $client->exec();

$committed = $client->multi()
    ->bitOp('AND', 'both', 'monday', 'tuesday')
    ->bitCount('both')
    ->expire('both', 3600)
    ->hIncrBy('streaks', 'ann', 2)
    ->sAdd('winners', 'ann', 'bob')
    ->exec();

$client->rawCommand('BF.ADD', 'seen', 'ann');
$client->rawCommand('CF.ADD', 'coupons', 'ann');
$delete = fn () => $client->rawCommand('CF.DEL', 'coupons', 'ann') === 1;
$winners = $client->sMembers('winners');
sort($winners);
$missing = $client->get('missing');

echo json_encode([
    'pipelined' => [count($pipelined), array_sum($pipelined)],
    'committed' => array_map('intval', $committed),
    'visitors' => $client->pfCount('visitors'),
    'bytes' => bin2hex($client->getRange('both', 0, 2)),
    'streaks' => $client->hGetAll('streaks'),
    'winners' => $winners,
    'seen' => array_map('boolval', $client->rawCommand('BF.MEXISTS', 'seen', 'ann', 'bob')),
    'deleted' => [$delete(), $delete()],
    'missing' => $missing === false ? null : $missing,
    'refusal' => $client->getBit('streaks', 0) === false ? rtrim($client->getLastError(), "\0") : null,
]);
