<?php
// leak.php

class Job { public $data; }
class Events { public static $listeners = []; }

function handle($id) {
    $job = new Job;
    $job->data = str_repeat("x", 10000) . $id;
    Events::$listeners[] = function () use ($job) {};
}

handle(0);
for ($id = 1; $id <= 20; $id++) {
    handle($id);
}
Events::$listeners = [];
echo "done\n";
