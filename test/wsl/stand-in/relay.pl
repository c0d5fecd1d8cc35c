# The Linux side of one wsl.exe call: relay.pl USER FOLDER HOW COMMAND…
# It is Perl, which every Debian has, because a shell cannot tell a signal from an exit code.
use strict;
use POSIX ();

# WSL's service never hands a call to a distro that is stopping. Here the caller tries again until it gets this byte.
exit 1 if -e '/run/stopping';
syswrite STDOUT, "\0";

my ($user, $folder, $how, @command) = @ARGV;
my (undef, undef, $uid, $gid, undef, undef, undef, $home, $shell) = getpwnam $user or exit 67;
@ENV{qw(HOME USER LOGNAME SHELL)} = ($home, $user, $user, $shell);
@command = ($shell, '-c', @command) if $how eq 'shell';
@command = ($shell, '-l') if $how eq 'login';

my $child = fork;
if ($child == 0) {
  POSIX::setsid();
  $( = $gid;
  $) = "$gid $gid";
  POSIX::setuid($uid);
  $folder =~ s/^~/$home/;
  chdir $folder or print STDERR "<3>WSL ($$) ERROR: chdir($folder) failed\n";
  exec { $command[0] } @command or print STDERR "<3>WSL ($$) ERROR: execvpe($command[0]) failed: $!\n";
  exit 1;
}
waitpid $child, 0;
my $status = $?;
# In WSL the command has a controlling terminal, which hangs up on whatever has not left its session.
kill 'HUP', -$child;
exit($status & 127 || $status >> 8);
