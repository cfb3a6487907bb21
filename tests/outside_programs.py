"""Programs that use the outside, for tests of recording and replaying a real PHP."""

import pytest
from phps import require_extensions

# Each adds a line to `journal` and to the output in every round, and keeps what it has learnt.
PROGRAMS = {
    "files": """
        file_put_contents("f$i.php", '<?php return ' . mt_rand() . ';');
        $kept[] = [require "f$i.php", stat("f$i.php"), scandir('.'), realpath('.'), fgets(STDIN)];
        $from = fopen("f$i.php", 'r'); $to = fopen('php://memory', 'w+');
        flock($from, LOCK_EX); stream_copy_to_stream($from, $to);
        $kept[] = [stream_get_contents($to, -1, 0), copy("f$i.php", 'copy'), unlink("f$i.php")];
        fclose($from);
    """,
    "sqlite": """
        $db = $db ?? new PDO('sqlite:db');
        $db->exec('pragma synchronous = off; create table if not exists t (n)');
        $db->exec('insert into t values (random())');
        $kept[] = $rows = $db->query('select * from t')->fetchAll();
        echo count($rows);
    """,
    "socket": """
        $server = stream_socket_server('tcp://127.0.0.1:0');
        $client = stream_socket_client('tcp://' . stream_socket_get_name($server, false));
        $peer = stream_socket_accept($server, 5, $name);
        fwrite($client, bin2hex(random_bytes(8)) . "\\n");
        $ready = [$peer]; $none = null;
        $kept[] = [$name, stream_select($ready, $none, $none, 5), fgets($peer)];
    """,
    "children": """
        $kept[] = exec('echo child >> journal; echo $$');
        $p = proc_open('cat; exit 3', [['pipe', 'r'], ['pipe', 'w']], $pipes);
        fwrite($pipes[0], 'through cat'); fclose($pipes[0]);
        echo stream_get_contents($pipes[1]), proc_close($p);
        if ($p = @proc_open(['/no/such/program'], [], $pipes)) proc_close($p);
    """,
    "fibers": """
        $fiber = new Fiber(fn () => array_map('Fiber::suspend', [mt_rand(), 2, 3]));
        $kept[] = [$fiber->start(), $fiber->resume(), $i % 2 ? $fiber : null];
    """,
    "randomness": """
        $kept[] = [mt_rand(), random_bytes(9), uniqid('', true), microtime(), hrtime(), date('c')];
        $kept[] = [getrusage(), getmypid(), str_shuffle('abcdef'), preg_match("/a{$i}+/", 'a1')];
        if (extension_loaded('openssl')) $kept[] = openssl_random_pseudo_bytes(8);
        $large = str_repeat(random_bytes(1), (2 + $i) << 20); $large .= $large; unset($large);
        usleep(100);
    """,
}


def program(php, name):
    if name == "fibers" and php.version < (8, 1):
        pytest.skip("fibers came with PHP 8.1")
    if name == "sqlite":
        require_extensions(php, "pdo_sqlite")
    return f"""for ($i = 0; $i < 4; $i++) {{ {PROGRAMS[name]}
        file_put_contents('journal', "$i\\n", FILE_APPEND); echo "$i\\n"; fwrite(STDERR, '.'); }}"""
