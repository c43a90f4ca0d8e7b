void advance(int *total);
static void kept(int *total)
{
    advance(total);
}
