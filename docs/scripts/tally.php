<?php
class Tally
{
    private $counts = [];

    public function counts(): array
    {
        return $this->counts;
    }

    public function add(string $word)
    {
        $this->counts[$word] = 1;
    }
}

$tally = new Tally;
for ($i = 0; $i < 500; $i++) {
    $seen = $tally->counts();
    if (!isset($seen["w$i"])) {
        $tally->add("w$i");
    }
}
