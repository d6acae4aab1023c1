<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.8" name="objects" tilewidth="48" tileheight="40" tilecount="12" columns="0">
 <tile id="0" type="player">
  <image source="icons/player.png" width="24" height="24" />
 </tile>
 <tile id="1" type="coin">
  <image source="icons/coin.png" width="12" height="12" />
 </tile>
 <tile id="2" type="spikes">
  <image source="icons/spikes.png" width="16" height="16" />
 </tile>
 <tile id="3" type="beetle">
  <image source="icons/beetle.png" width="18" height="16" />
 </tile>
 <tile id="4" type="wasp">
  <image source="icons/wasp.png" width="18" height="16" />
 </tile>
 <tile id="5" type="spring">
  <image source="icons/spring.png" width="16" height="16" />
 </tile>
 <tile id="6" type="checkpoint">
  <image source="icons/checkpoint.png" width="32" height="32" />
 </tile>
 <tile id="7" type="key">
  <image source="icons/key.png" width="16" height="16" />
 </tile>
 <tile id="8" type="door">
  <image source="icons/door.png" width="16" height="32" />
 </tile>
 <tile id="9" type="goal">
  <image source="icons/goal.png" width="32" height="40" />
 </tile>
 <tile id="10" type="lift">
  <image source="icons/lift.png" width="48" height="16" />
 </tile>
 <tile id="11" type="sign">
  <image source="icons/sign.png" width="16" height="16" />
 </tile>
</tileset>
