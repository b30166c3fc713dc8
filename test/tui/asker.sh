# A small agent that asks each of its arguments in turn, and logs the key that answers it.
stty -icanon -echo
for question; do
  printf '\033]7501;state=blocked\033\\\033[?25l\033[H\033[2J%s\n> 1. Yes\n  2. No\n' "$question"
  echo "$question $(head -c 1)" >> "$HOME/answers"
done
printf '\033]7501;state=idle\033\\\033[?25h\033[H\033[2Jask> '
stty icanon echo
while read -r line; do printf 'heard %s\nask> ' "$line"; done
