--TEST--
The error log's times are in the script's zone
--FILE--
<?php
ini_set('error_log', 'errors.log');
error_log('one');
date_default_timezone_set('Asia/Tokyo');
error_log('two');
echo preg_replace('/\d\d-\w{3}-\d{4} [\d:]{8}/', 'TIME', file_get_contents('errors.log'));
--EXPECT--
[TIME UTC] one
[TIME Asia/Tokyo] two
