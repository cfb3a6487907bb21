<?php
class Retry
{
    public static $handlers = [];
}

class Mail
{
    private $body;

    public function send(int $size)
    {
        $this->body = str_repeat('x', $size);
        Retry::$handlers[] = function () {
            echo "trying again\n";
        };
    }
}

function send_batch(int $count)
{
    for ($i = 0; $i < $count; $i++) {
        (new Mail)->send(30000);
    }
}

$vat = array_fill_keys(range(1, 200), 20);
send_batch(100);
send_batch(5);
echo "sent\n";
